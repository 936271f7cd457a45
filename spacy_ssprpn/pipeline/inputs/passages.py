"""Reads text, JSON and saved Docs as passages, each of which becomes one Doc."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotations.corpus import read_docs
from ...annotations.plain_data import make_doc
from ...annotations.readers.json_values import json_objects
from ...annotations.readers.lines import Lines
from ...annotations.readers.text import conllu_words
from ...annotations.sentences import marked_sentences
from ...errors import InputError
from ...structures.sentences import Sentence
from ..sentences.edits import compose_accents, tokenise_edited
from ..sentences.finding import find_sentences, mark_one_sentence, model_words
from ..sentences.splitters import default_splitter
from .saved import is_saved_record, saved_doc

# A paragraph is cut once it is this long: at a line that ends a sentence, else at any line.
SOFT_PASSAGE_CHARACTERS = 10_000
HARD_PASSAGE_CHARACTERS = 100_000

# The span group whose `attrs` hold a saved passage's file, line and meta. Unlike user data, spaCy
# does not copy them into an excerpt of a Doc.
ORIGIN = "ssprpn_origin"
ANEW = "--text-column text"

_SENTENCE_ENDS = tuple(".!?。！？।؟")
_CLOSING_MARKS = " \t\"')]”’»」』"
_WORD_KEYS = ("words", "tokens")
_RECORD_KEYS = ("file", "line", "meta", "version", "text", "sentences", "entities", "markup")


@dataclass(frozen=True)
class Passage:
    """Holds running text, or the `words` of one sentence, and says where it came from.

    `meta` is the rest of its table row or JSON record. If it has been analysed before, `saved`
    returns that Doc.
    """

    file: str
    line: int
    text: str
    words: list[str] | None = None
    one_sentence: bool = False
    meta: dict[str, Any] = field(default_factory=dict)
    saved: Callable[[], Doc] | None = None

    def make_doc(self, nlp: Language) -> Doc:
        """Return the passage's tokens, ready for the components of `nlp`."""
        if self.words is not None:
            spaces = [index + 1 < len(self.words) for index in range(len(self.words))]
            doc = Doc(nlp.vocab, words=self.words, spaces=spaces)
            doc.has_unknown_spaces = True  # so that no given word is taken for markup
            return mark_one_sentence(doc)
        # The readers bound the length, so `nlp.max_length` need not.
        doc = tokenise_edited(nlp.tokenizer, self.text, compose_accents)
        return mark_one_sentence(doc) if self.one_sentence else doc

    def error(self, cause: Exception) -> InputError:
        """Return an error that says where this passage is, for an analysis that it lacks."""
        remedy = f" To analyse the saved text anew, pass {ANEW}." if self.saved else ""
        return InputError.at(self.file, self.line, f"{cause}{remedy}")


@cache
def say_once(message: str) -> None:
    """Print a note about the input to standard error, unless this process has printed it before."""
    print(message, file=sys.stderr)


def ends_sentence(text: str) -> bool:
    """Tell whether text ends in a sentence's final mark, before any closing quotes or brackets."""
    return text.rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS)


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
    """Yield the paragraphs between blank lines, and cut a very long one."""
    paragraph: list[str] = []
    first = size = 0
    for number, line in lines:
        blank = not line.strip()
        if not blank:
            first = first if paragraph else number
            paragraph.append(line)
            size += len(line) + 1
        limit = SOFT_PASSAGE_CHARACTERS if ends_sentence(line) else HARD_PASSAGE_CHARACTERS
        if paragraph and (blank or size >= limit):
            yield Passage(file, first, "\n".join(paragraph))
            paragraph, size = [], 0
    if paragraph:
        yield Passage(file, first, "\n".join(paragraph))


def read_sentence_lines(file: str, lines: Lines) -> Iterator[Passage]:
    """Yield each line as one sentence."""
    for number, line in lines:
        if line.strip():
            yield Passage(file, number, line, one_sentence=True)


def read_token_lines(file: str, lines: Lines) -> Iterator[Passage]:
    """Yield each line as one sentence, whose words are parted by white space."""
    for number, line in lines:
        if words := line.split():
            yield Passage(file, number, " ".join(words), words)


def read_conllu(file: str, lines: Lines) -> Iterator[Passage]:
    """Yield the words of each sentence of a CoNLL-U file."""
    for number, words in conllu_words(file, lines):
        yield Passage(file, number, " ".join(words), words)


def read_json(file: str, lines: Lines, text_field: str | None = None) -> Iterator[Passage]:
    """Yield a passage for each JSON object. Those that `annotate` wrote keep their analyses.

    `text_field` names the field that holds the text or words of any other object.
    """
    for number, record in json_objects(file, lines):
        if not is_saved_record(record):
            yield _json_passage(file, number, record, text_field)
            continue
        saved = partial(saved_doc, file, number, record)
        added = {key: value for key, value in record.items() if key not in _RECORD_KEYS}
        passage = Passage(file, number, str(record.get("text", "")), meta=added, saved=saved)
        yield _at_origin(passage, record)


def read_docbin(path: Path) -> Iterator[Passage]:
    """Yield a .spacy file's Docs as passages. Without a stored origin, Doc n counts as line n."""

    def analysed(number: int, doc: Doc) -> Doc:
        for first in marked_sentences(doc[:1]):
            if first.stored_tree is None and first.stored_frames is None:
                problem = f"this Doc has no trees or frames; pass {ANEW} to analyse it"
                raise InputError.at(path, number, problem)
        return doc

    for number, doc in enumerate(read_docs(path), 1):
        passage = Passage(str(path), number, doc.text, saved=partial(analysed, number, doc))
        yield _at_origin(passage, doc.spans[ORIGIN].attrs if ORIGIN in doc.spans else {})


def read_corpus_file(file: str, sentences: Iterable[tuple[int, Sentence]]) -> Iterator[Passage]:
    """Yield the sentences of an annotated corpus, each with its own tree and frames."""
    for line, sentence in sentences:
        saved = partial(lambda each: make_doc(Vocab(), [each]), sentence)
        yield Passage(file, line, " ".join(sentence.words), list(sentence.words), saved=saved)


READERS: dict[str, Callable[[str, Lines], Iterator[Passage]]] = {
    "text": read_paragraphs,
    "lines": read_sentence_lines,
    "tokens": read_token_lines,
    "jsonl": read_json,
    "conllu": read_conllu,
}


def _at_origin(passage: Passage, origin: dict[str, Any]) -> Passage:
    """Give a saved passage the file, line and other columns of its first source."""
    file, line, meta = origin.get("file"), origin.get("line"), origin.get("meta")
    if isinstance(file, str) and isinstance(line, int):
        passage = replace(passage, file=file, line=line)
    return replace(passage, meta=meta | passage.meta) if isinstance(meta, dict) else passage


def _json_passage(file: str, line: int, record: dict[str, Any], wanted: str | None) -> Passage:
    """Return the passage of a user's own record: its words if it has any, or else its text."""
    keys = {key.lower(): key for key in record}
    text_key = wanted if wanted in record else keys.get((wanted or "text").lower(), "")
    text = record.get(text_key)
    for key in [text_key] if wanted else [keys[name] for name in _WORD_KEYS if name in keys]:
        words = record.get(key)
        if not (isinstance(words, list) and all(isinstance(w, str) and w for w in words)):
            continue
        # Annotation tools leave an empty list beside a text that is yet to be tokenised.
        if isinstance(text, str) and not _letters("".join(words)):
            continue
        if isinstance(text, str) and _letters(text) not in ("", _letters("".join(words))):
            problem = f'"{key}" does not spell "{text_key}"; choose one of them with --text-column'
            raise InputError.at(file, line, problem)
        del record[key]
        return Passage(file, line, " ".join(words), words, meta=record)
    if not isinstance(text, str):
        expected = f'"{wanted or "text"}" with a string'
        expected += "" if wanted else ', or "words" with non-empty strings'
        problem = f"expected {expected}; --text-column can name one of {', '.join(record)[:200]}"
        raise InputError.at(file, line, problem)
    del record[text_key]
    return Passage(file, line, text, meta=record)


def _letters(text: str) -> str:
    return "".join(text.split())
