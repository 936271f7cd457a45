"""The training text on disk, and what can be measured from it without a tree."""

import json
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from ..errors import InputError
from ..files import atomic_path, file_digest
from .branching import SentenceEdges
from .lines import Line
from .records import RecordFile, read_records, write_records
from .sections import Section

TEXT_FILE, _STATISTICS_FILE = "text.jsonl", "profile.json"
_REMEDY = "Move it away, or set another run.folder."


class TextSettings(Section):
    paths: list[Path] = []
    format: Literal["text", "lines", "tokens"] = "text"
    lang: str = "xx"
    tokenizer: dict[str, Any] = {}
    branching: Literal["auto", "left", "right"] = "auto"
    min_words: PositiveInt = 50_000
    max_length: Annotated[int, Field(ge=2, le=80)] = 40


@dataclass(frozen=True)
class TextStatistics:
    """`break_rate` is the share of words that punctuation or a sentence's end follows.

    `left_out` counts the sentences of other lengths, and `unused` those that a sample passed over.
    """

    lang: str
    digest: str
    sentences: int
    words: int
    left_out: int
    break_rate: float
    branching: Literal["left", "right"]
    unused: int = 0


class Text:
    """Iterating streams the lines. Only offsets and lengths are held in memory."""

    def __init__(self, folder: Path) -> None:
        self.path, self.is_mirrored = folder / TEXT_FILE, False
        if not (self.path.is_file() and (folder / _STATISTICS_FILE).is_file()):
            raise InputError(f"{folder} has no text yet. Run train-teachers first.")
        self.stats = _read_statistics(folder)
        if file_digest(self.path) != self.stats.digest:
            raise InputError(
                f"{self.path} has changed. Move it away, and run train-teachers again."
            )
        self._records = RecordFile(self.path)

    def __iter__(self) -> Iterator[Line]:
        return map(self._line, read_records(self.path))

    def fetch(self, indices: Iterable[int]) -> list[Line]:
        return [self._line(tokens) for tokens in self._records.fetch(indices)]

    @cached_property
    def lengths(self) -> np.ndarray:
        """In words, without punctuation."""
        return np.fromiter(map(len, self), dtype=np.int16)

    def mirrored(self) -> "Text":
        text = copy(self)
        text.is_mirrored = not self.is_mirrored
        return text

    def _line(self, tokens: list[str]) -> Line:
        return Line.of(tokens[::-1] if self.is_mirrored else tokens)


def write_text(
    folder: Path,
    sentences: Iterable[Sequence[str]],
    settings: TextSettings,
    most_words: int | None = None,
) -> Text:
    """Keep the sentences of 2 to `max_length` words. Too few leave the folder as it was.

    Of a text of over `most_words`, an evenly spread sample of about that size is kept.
    """
    _check_own_files(folder)
    with atomic_path(folder / TEXT_FILE) as scratch:
        tally = whole = _write_lines(scratch, sentences, settings.max_length)
        words = tally.words
        if words < settings.min_words:
            raise InputError(
                f"Too little text: {words:,} words in sentences of 2 to {settings.max_length} "
                f"words ({tally.left_out:,} other sentences were left out), and the teachers need "
                f"{settings.min_words:,}. Add text, check its --format and --lang, or lower "
                "text.min_words."
            )
        if most_words and (share := max(most_words, settings.min_words) / words) < 1:
            numbered = enumerate(read_records(scratch))
            sample = (tokens for k, tokens in numbered if int((k + 1) * share) > int(k * share))
            tally = _write_lines(scratch, sample, settings.max_length)
            words = tally.words
        stats = TextStatistics(
            settings.lang,
            file_digest(scratch),
            tally.sentences,
            words,
            whole.left_out,
            tally.breaks / words,
            tally.edges.branching() if settings.branching == "auto" else settings.branching,
            whole.sentences - tally.sentences,
        )
        write_records(folder / _STATISTICS_FILE, [asdict(stats)])
    return Text(folder)


def _write_lines(path: Path, sentences: Iterable[Sequence[str]], max_length: int) -> "_Tally":
    tally = _Tally()
    lines = (line for line in map(Line.of, sentences) if tally.keeps(line, max_length))
    write_records(path, (line.tokens for line in lines))
    return tally


def _check_own_files(folder: Path) -> None:
    """Only a text that a run wrote, and that nobody has edited since, may be replaced."""
    text = folder / TEXT_FILE
    digest = _read_statistics(folder).digest if (folder / _STATISTICS_FILE).exists() else None
    if text.exists() and file_digest(text) != digest:
        raise InputError(f"{text} is not as a run wrote it. {_REMEDY}")


def _read_statistics(folder: Path) -> TextStatistics:
    path = folder / _STATISTICS_FILE
    try:
        return TextStatistics(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise InputError(f"{path} is not as a run wrote it. {_REMEDY}") from None


class _Tally:
    def __init__(self) -> None:
        self.sentences = self.left_out = self.words = self.breaks = 0
        self.edges = SentenceEdges()

    def keeps(self, line: Line, max_length: int) -> bool:
        # The second bound is for rows of dots or dashes, which cost the student as words do.
        if not 2 <= len(line) <= max_length or len(line.tokens) > 2 * max_length:
            self.left_out += 1
            return False
        self.sentences += 1
        self.words += len(line)
        self.breaks += sum(line.breaks[1:])
        self.edges.add(line.words)
        return True
