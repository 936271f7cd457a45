"""Streaming the input of `annotate` as passages, each of which becomes one Doc."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.readers.json_values import json_objects
from ...annotations.readers.lines import MAX_LINE_CHARACTERS
from ...annotations.readers.text import conllu_words
from ...errors import InputError
from ..sentences.accents import as_if_composed
from ..sentences.finding import find_sentences, mark_one_sentence, model_words
from ..sentences.splitters import default_splitter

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
        doc = as_if_composed(nlp.tokenizer, self.text)
        return mark_one_sentence(doc) if self.one_sentence else doc


def sentences_in(passages: Iterable[Passage], nlp: Language) -> Iterator[tuple[str, ...]]:
    """Yield the words of each sentence, as the first of our components in `nlp` would get them."""
    saved = (pipe.splitter for _, pipe in nlp.pipeline if hasattr(pipe, "splitter"))
    splitter = next(saved, None) or default_splitter(nlp.vocab.lang)
    for passage in passages:
        if passage.words:
            yield tuple(passage.words)
            continue
        # The zone lets spaCy forget each passage's new words.
        with nlp.memory_zone():
            found = list(map(model_words, find_sentences(passage.make_doc(nlp), splitter)))
        yield from found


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


def read_conllu(file: str, lines: Lines) -> Iterator[Passage]:
    for number, words in conllu_words(file, lines):
        yield Passage(file, number, " ".join(words), words)


def read_json(file: str, lines: Lines) -> Iterator[Passage]:
    for number, record in json_objects(file, lines):
        passage = _json_passage(file, number, record)
        if len(passage.text) > MAX_LINE_CHARACTERS:
            problem = f"the text is over the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise InputError.at(file, number, problem)
        yield passage


READERS: dict[str, Callable[[str, Lines], Iterator[Passage]]] = {
    "text": read_paragraphs,
    "lines": read_sentence_lines,
    "tokens": read_token_lines,
    "jsonl": read_json,
    "conllu": read_conllu,
}


def _is_full(size: int, line: str) -> bool:
    if size < SOFT_PASSAGE_CHARACTERS:
        return False
    return size >= HARD_PASSAGE_CHARACTERS or line.rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS)


def _letters(text: str) -> str:
    return "".join(text.split())


def _json_passage(file: str, number: int, record: dict[str, Any]) -> Passage:
    keys = {key.lower(): key for key in record}
    text = record.get(keys.get("text", "text"))
    for key in (keys[name] for name in _WORD_KEYS if name in keys):
        words = record[key]
        are_words = isinstance(words, list) and all(isinstance(w, str) and w for w in words)
        # Annotation tools leave an empty list beside a text that is yet to be tokenised.
        if are_words and (any(map(str.strip, words)) or not isinstance(text, str)):
            if isinstance(text, str) and _letters(text) not in ("", _letters("".join(words))):
                problem = f'"{key}" does not spell "{keys["text"]}"; remove one of the two'
                raise InputError.at(file, number, problem)
            del record[key]
            return Passage(file, number, " ".join(words), words, meta=record)
    if not isinstance(text, str):
        problem = 'expected "text" with a string, or "words" with non-empty strings'
        raise InputError.at(file, number, problem)
    del record[keys["text"]]
    return Passage(file, number, text, meta=record)
