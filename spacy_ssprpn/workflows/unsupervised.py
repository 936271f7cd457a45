"""The two ends of unsupervised training: tokenised text in, a pipeline out."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
from spacy.language import Language

from ..annotations.segmentation import find_sentences
from ..components.parser import ParserPipe
from ..corpora.lines import numbered_lines
from ..errors import InputError, SettingError
from ..inputs.passages import READERS
from ..models.parser import Parser
from ..networks.device import resolve_device
from ..unsupervised.run import Run
from ..unsupervised.settings import Settings
from ..unsupervised.text import TextSettings, write_text


def start_run(settings: Settings) -> Run:
    if not settings.run.ray:
        resolve_device(settings.run.device)
    write_text(settings.run.folder, read_sentences(settings.text), settings.text)
    return Run(settings)


def read_sentences(settings: TextSettings) -> Iterator[Sequence[str]]:
    nlp = _blank(settings.lang)
    for file in _text_files(settings.paths):
        for passage in READERS[settings.format](str(file), numbered_lines(file)):
            if passage.words:
                yield passage.words
                continue
            # The zone lets spaCy forget each passage's new words.
            with nlp.memory_zone():
                found = [[t.text for t in words] for words in find_sentences(passage.make_doc(nlp))]
            yield from found


def save_pipeline(parser: Parser, lang: str, folder: Path) -> None:
    nlp = _blank(lang)
    pipe = nlp.add_pipe("ss_prpn_parser")
    assert isinstance(pipe, ParserPipe)
    pipe.network = parser
    folder.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(folder)


def _blank(lang: str) -> Language:
    try:
        return spacy.blank(lang.lower())
    except ImportError as error:
        raise SettingError(f'spaCy cannot tokenise the language "{lang}": {error}') from None


def _text_files(paths: Sequence[Path]) -> list[Path]:
    if not paths:
        raise InputError("No text. Name files or folders, or set text.paths in the config.")
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
        found = sorted(filter(_is_text, path.rglob("*"))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no file ending in .txt; name the files themselves")
        files += found
    return files


def _is_text(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() == ".txt" and not path.name.startswith(".")
