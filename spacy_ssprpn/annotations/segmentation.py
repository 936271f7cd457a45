"""The sentences of a Doc, each as the list of its words: the tokens that are not white space."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, pairwise
from typing import Any

import numpy as np
from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Doc, Span, Token

from ..boundaries.splitters import RULES, Splitter
from ..boundaries.tokeniser import SOFT_HYPHEN, word_of
from ..structures.words import composed


class FoundSentence(Sequence[Token]):
    """Words of a Doc as they were when it was cut up. A Token is made only on request.

    Making every Token, and asking it for its text at each step, would cost as much as decoding.
    """

    def __init__(self, doc: Doc, places: Sequence[int], texts: tuple[str, ...]) -> None:
        self._doc, self._places, self.texts = doc, places, texts

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Token]:
        return (self._doc[place] for place in self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._doc[place] for place in self._places[index]]
        return self._doc[self._places[index]]


def texts_of(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tokens.texts if type(tokens) is FoundSentence else tuple([t.text for t in tokens])


def find_sentences(doc: Doc, splitter: Splitter = RULES) -> list[Sequence[Token]]:
    """The sentences of `doc`, after deciding every `is_sent_start` that is still None.

    As with spaCy's own segmenters, True and False stay as they are.
    """
    orths, flags = doc.to_array([ORTH, SENT_START]).T
    marks = flags.astype(np.int64)
    if not marks.all() and not doc.has_annotation("DEP"):
        marks[marks == 0] = -1
        marks[list(splitter.starts(doc))] = 1
        _set_marks(doc, marks)
    strings = doc.vocab.strings
    texts: tuple[str, ...] = tuple([strings[orth] for orth in orths.tolist()])
    sentences: list[Sequence[Token]] = []
    for start, end in pairwise([0, *(marks == 1).nonzero()[0].tolist(), len(texts)]):
        places: Sequence[int] = range(start, end)
        words = texts[start:end]
        if any(map(str.isspace, words)):
            places = [place for place in places if not texts[place].isspace()]
            words = tuple(filterfalse(str.isspace, words))
        if words:
            sentences.append(FoundSentence(doc, places, words))
    return sentences


def mark_one_sentence(doc: Doc) -> Doc:
    if len(doc):
        _set_marks(doc, np.full(len(doc), -1))
    return doc


def marked_sentences(span: Span) -> list[list[Token]]:
    """The whole sentences that share a token with `span`. Changes nothing."""
    doc, start, end = span.doc, span.start, span.end
    if start == end:
        return []
    while start > 0 and not doc[start].is_sent_start:
        start -= 1
    while end < len(doc) and not doc[end].is_sent_start:
        end += 1
    sentences: list[list[Token]] = [[]]
    for token in doc[start:end]:
        if token.is_sent_start:
            sentences.append([])
        if is_word(token):
            sentences[-1].append(token)
    return [tokens for tokens in sentences if tokens]


def model_words(tokens: Sequence[Token]) -> tuple[str, ...]:
    """The words as the models and lexicons are to see them."""
    texts = texts_of(tokens)
    joined = " ".join(texts)
    if SOFT_HYPHEN not in joined and composed(joined) == joined:
        return texts
    return tuple([composed(word_of(token)) for token in tokens])


def is_word(token: Token) -> bool:
    """The opposite of `Token.is_space`, which is never set under a Vocab without a language."""
    return not token.text.isspace()


def _set_marks(doc: Doc, marks: np.ndarray) -> None:
    """All at once, since setting `is_sent_start` scans the whole Doc each time."""
    marks[0] = 1
    doc.from_array([SENT_START], marks.astype(np.uint64))  # type: ignore[arg-type]
