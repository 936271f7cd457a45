"""Finds the sentences of a Doc, and the words that the models read in them."""

from collections.abc import Sequence
from itertools import filterfalse, pairwise

import numpy as np
from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Doc, Token

from ...annotations.segmentation import FoundSentence, texts_of
from ...structures.words import composed
from .splitters import RULES, Splitter
from .tokeniser import SOFT_HYPHEN, word_of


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


def model_words(tokens: Sequence[Token]) -> tuple[str, ...]:
    """The words as the models and lexicons are to see them."""
    texts = texts_of(tokens)
    joined = " ".join(texts)
    if SOFT_HYPHEN not in joined and composed(joined) == joined:
        return texts
    return tuple([composed(word_of(token)) for token in tokens])


def _set_marks(doc: Doc, marks: np.ndarray) -> None:
    """All at once, since setting `is_sent_start` scans the whole Doc each time."""
    marks[0] = 1
    doc.from_array([SENT_START], marks.astype(np.uint64))  # type: ignore[arg-type]
