"""Tokenises the user's files into a run's folder, and measures the text without any tree."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from ...annotations.readers.lines import numbered_lines
from ...errors import InputError
from ...files import atomic_path, file_digest
from ...pipeline.inputs.passages import READERS, sentences_in
from ...pipeline.inputs.sources import text_files
from ...pipeline.sentences.languages import blank_pipeline
from ..records import Records, read_records, write_records
from ..sections import Section
from .branching import branching_side
from .lines import Line

TEXT_FILE, _STATISTICS_FILE = "text.jsonl", "profile.json"
NOT_OURS = "is not as a run wrote it. Move it away, or set another run.folder."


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
    lang: str
    digest: str
    sentences: int
    words: int
    left_out: int  # sentences that are too short or too long
    break_rate: float  # the share of words that punctuation or a sentence's end follows
    branching: Literal["left", "right"]
    unused: int = 0  # sentences that a sample passed over


class Text(Records[Line]):
    """Presents a run's text as a list of sentences (`Line`s), each backwards if `is_mirrored`."""

    def __init__(self, folder: Path, is_mirrored: bool = False) -> None:
        if not (stats := _read_statistics(folder)):
            raise InputError(f"{folder} has no text yet. Run train-teachers first.")
        self.folder, self.stats, self.is_mirrored = folder, stats, is_mirrored
        super().__init__(folder / TEXT_FILE, lambda t: Line.of(t[::-1] if is_mirrored else t))


def read_sentences(settings: TextSettings) -> Iterator[Sequence[str]]:
    nlp = blank_pipeline(settings.lang, settings.tokenizer)
    for file in text_files(settings.paths):
        yield from sentences_in(READERS[settings.format](str(file), numbered_lines(file)), nlp)


def write_text(
    folder: Path,
    sentences: Iterable[Sequence[str]],
    settings: TextSettings,
    most_words: int | None = None,
) -> Text:
    """Store the sentences of 2 to `max_length` words, or an even sample of about `most_words`."""
    _read_statistics(folder)  # refuses files that are the user's own
    with atomic_path(folder / TEXT_FILE) as scratch:
        whole = _write_lines(scratch, sentences, settings)
        if whole["words"] < settings.min_words:
            raise InputError(
                f"Too little text: {whole['words']:,} words in sentences of 2 to "
                f"{settings.max_length} words ({whole['left_out']:,} other sentences were left "
                f"out), and the teachers need {settings.min_words:,}. Add text, check its "
                "--format and --lang, or lower text.min_words."
            )
        if most_words and (share := max(most_words, settings.min_words) / whole["words"]) < 1:
            numbered = enumerate(read_records(scratch))
            sample = (tokens for k, tokens in numbered if int((k + 1) * share) > int(k * share))
            _write_lines(scratch, sample, settings)
        write_records(folder / _STATISTICS_FILE, [asdict(_measure(scratch, settings, whole))])
    return Text(folder)


def _write_lines(
    path: Path, sentences: Iterable[Sequence[str]], settings: TextSettings
) -> Counter[str]:
    counts, longest = Counter[str](), settings.max_length

    def kept() -> Iterator[Sequence[str]]:
        for line in map(Line.of, sentences):
            # The second bound is for rows of dots or dashes, which cost the student as words do.
            fits = 2 <= len(line) <= longest and len(line.tokens) <= 2 * longest
            counts.update({"sentences": 1, "words": len(line)} if fits else ["left_out"])
            if fits:
                yield line.tokens

    write_records(path, kept())
    return counts


def _measure(path: Path, settings: TextSettings, whole: Counter[str]) -> TextStatistics:
    words, firsts, lasts, breaks = Counter[str](), Counter[str](), Counter[str](), 0
    for line in map(Line.of, read_records(path)):
        words.update(lowered := [word.lower() for word in line.words])
        firsts[lowered[0]] += 1
        lasts[lowered[-1]] += 1
        breaks += sum(line.breaks[1:])
    side = settings.branching
    return TextStatistics(
        settings.lang,
        file_digest(path),
        firsts.total(),
        words.total(),
        whole["left_out"],
        breaks / words.total(),
        branching_side(words, firsts, lasts) if side == "auto" else side,
        whole["sentences"] - firsts.total(),
    )


def _read_statistics(folder: Path) -> TextStatistics | None:
    """Return None if the folder has no text, and refuse files that were edited or are not ours."""
    text, path = folder / TEXT_FILE, folder / _STATISTICS_FILE
    try:
        stats = TextStatistics(**json.loads(path.read_bytes())) if path.exists() else None
    except (ValueError, TypeError):
        raise InputError(f"{path} {NOT_OURS}") from None
    if text.exists() and not (stats and stats.digest == file_digest(text)):
        raise InputError(f"{text} {NOT_OURS}")
    return stats if text.exists() else None
