"""Loads a spaCy pipeline where AllenNLP would load an archive. No archive is ever read."""

import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from spacy.language import Language

from ...errors import SettingError
from ...pipeline.loading import load_pipeline

# AllenNLP's own English models. Any other archive is somebody's own, perhaps in another language.
_PUBLISHED = re.compile(
    r"""( srl-model-(2017\.09\.05|2018\.02\.27|2018\.05\.25|2020\.02\.10)
        | bert-base-srl-(2019\.06\.17|2020\.02\.10|2020\.03\.24|2020\.09\.03|2020\.11\.19)
        | structured-prediction-srl-bert(\.2020\.12\.15)?
        | openie-model\.(2018-08-20|2020\.02\.10|2020\.03\.26)
        )\.tar\.gz""",
    re.VERBOSE,
)


class Archive(NamedTuple):
    model: Language


def load_archive(
    archive_file: str | Path | None = None, cuda_device: int = -1, **allennlp_options: Any
) -> Archive:
    """Load a pipeline by name or folder. AllenNLP's published archives give the bundled one."""
    place = str(archive_file)
    if "://" in place or place.lower().endswith((".tar.gz", ".tgz")):
        name = Path(urlsplit(place).path if "://" in place else place).name
        if not _PUBLISHED.fullmatch(name.lower()):
            raise SettingError(
                f"{place} is not one of AllenNLP's public role labellers, and archives cannot be "
                "read. Use Predictor() for the bundled English model, or train a pipeline."
            )
        notice = f"{place} is not read: spacy-ssprpn uses its bundled role labeller."
        warnings.warn(notice, stacklevel=2)
        archive_file = None
    device = f"cuda:{cuda_device}" if cuda_device >= 0 else "cpu"
    return Archive(load_pipeline(archive_file, device))
