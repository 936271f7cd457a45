"""Streaming the input of `annotate` as passages, each of which becomes one Doc."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.segmentation import mark_one_sentence
from ..errors import InputError

# A paragraph is cut once it is this long: at a line that ends a sentence, else at any line.
SOFT_PASSAGE_CHARACTERS = 10_000
HARD_PASSAGE_CHARACTERS = 100_000

_SENTENCE_ENDS = tuple(".!?。！？।؟")
_CLOSING_MARKS = " \t\"')]”’»」』"
_WORD_KEYS = ("words", "tokens")

Lines = Iterable[tuple[int, str]]


@dataclass(frozen=True)
class Passage:
    """Running text, or the `words` of one sentence. `meta` is the rest of a JSONL record."""

    file: str
    line: int
    text: str
    words: list[str] | None = None
    one_sentence: bool = False
    meta: dict[str, Any] = field(default_factory=dict)

    def make_doc(self, nlp: Language) -> Doc:
        if self.words is not None:
            spaces = [index + 1 < len(self.words) for index in range(len(self.words))]
            return mark_one_sentence(Doc(nlp.vocab, words=self.words, spaces=spaces))
        # The readers bound the length, so `nlp.max_length` need not.
        doc = nlp.tokenizer(self.text)
        return mark_one_sentence(doc) if self.one_sentence else doc


def read_paragraphs(file: str, lines: Lines) -> Iterator[Passage]:
    paragraph: list[str] = []
    first = size = 0
    for number, line in lines:
        blank = not line.strip()
        if not blank:
            first = first if paragraph else number
            paragraph.append(line)
            size += len(line) + 1
        if paragraph and (blank or _is_full(size, line)):
            yield Passage(file, first, "\n".join(paragraph))
            paragraph, size = [], 0
    if paragraph:
        yield Passage(file, first, "\n".join(paragraph))


def read_sentence_lines(file: str, lines: Lines) -> Iterator[Passage]:
    for number, line in lines:
        if line.strip():
            yield Passage(file, number, line, one_sentence=True)


def read_token_lines(file: str, lines: Lines) -> Iterator[Passage]:
    for number, line in lines:
        if words := line.split():
            yield Passage(file, number, " ".join(words), words)


def read_json_lines(file: str, lines: Lines) -> Iterator[Passage]:
    for number, line in lines:
        if line.strip():
            try:
                yield _json_passage(file, number, line)
            except ValueError as problem:
                raise InputError.at(file, number, str(problem)) from None


READERS: dict[str, Callable[[str, Lines], Iterator[Passage]]] = {
    "text": read_paragraphs,
    "lines": read_sentence_lines,
    "tokens": read_token_lines,
    "jsonl": read_json_lines,
}


def _is_full(size: int, line: str) -> bool:
    if size < SOFT_PASSAGE_CHARACTERS:
        return False
    return size >= HARD_PASSAGE_CHARACTERS or line.rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS)


def _json_passage(file: str, number: int, line: str) -> Passage:
    record = _parse_record(line)
    keys = {key.lower(): key for key in record}
    for key in (keys[name] for name in _WORD_KEYS if name in keys):
        words = record[key]
        if isinstance(words, list) and all(isinstance(word, str) and word for word in words):
            del record[key]
            return Passage(file, number, " ".join(words), words, meta=record)
    text = record.pop(keys.get("text"), None)
    if not isinstance(text, str):
        raise ValueError('expected "text" with a string, or "words" with non-empty strings')
    return Passage(file, number, text, meta=record)


def _parse_record(line: str) -> dict[Any, Any]:
    try:
        record = json.loads(line)
        json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not JSON ({error.msg}, column {error.colno}); JSONL has one whole object a line"
        ) from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except UnicodeEncodeError:
        raise ValueError("a \\u escape is half of a surrogate pair, which is not text") from None
    if not isinstance(record, dict):
        raise ValueError('expected one object a line, such as {"text": "Dogs bark."}')
    return record
