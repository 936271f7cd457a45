"""The results of an ablation, and their file."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import atomic_path
from ...scoring.counts import Counts
from .bootstrap import Gain

FORMAT_VERSION = 2
CONTROL = "none"
DEFAULTS = "defaults"


@dataclass(frozen=True)
class Row:
    """`variants` is new sentences labelled for each sentence, and `words` theirs for each word.

    `time` is 1 for the control. Format 1 has it in every row, and lacks the fields with defaults.
    """

    setting: str
    counts: Counts
    gain: Gain
    variants: float
    time: float | None
    by_frequency: dict[str, Counts]
    words: float | None = None
    long_gain: Gain | None = None
    calibration_error: float | None = None
    by_construction: dict[str, Counts] = field(default_factory=dict)


@dataclass(frozen=True)
class Ablation:
    base: str
    corpus: str
    sentences: int
    defaults: list[str]
    rows: list[Row]


def write_ablations(path: Path, ablations: Sequence[Ablation]) -> None:
    stored = {"version": FORMAT_VERSION, "ablations": [*map(asdict, ablations)]}
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(stored, indent=1), encoding="utf-8")


def read_ablations(path: Path) -> list[Ablation]:
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["version"] not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"format {stored['version']} is unknown")
        return [Ablation(**a | {"rows": [*map(_row, a["rows"])]}) for a in stored["ablations"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: {error}; write it with `spacy-ssprpn adut ablate`") from error


def _row(stored: dict[str, Any]) -> Row:
    read: dict[str, Any] = {"counts": Counts(**stored["counts"])}
    for name in filter(stored.get, ("gain", "long_gain")):
        read[name] = Gain(*stored[name])
    for name in filter(stored.get, ("by_frequency", "by_construction")):
        read[name] = {key: Counts(**counts) for key, counts in stored[name].items()}
    return Row(**stored | read)
