"""Finds the sentences of a Doc, and the words that the models read in them."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc

from ...annotations.segmentation import DocSentence, cut_sentences
from ...structures.memo import Memo
from ...structures.words import normalised
from .reading import read
from .splitters import RULES, Splitter


def find_all_sentences(docs: Iterable[Doc], splitter: Splitter = RULES) -> list[list[DocSentence]]:
    """Return each Doc's sentences, after deciding every `is_sent_start` that is still None.

    As with spaCy's own segmenters, True and False stay as they are.
    """
    docs, readings = list(docs), Memo(read)
    undecided = list(filter(_is_undecided, docs))
    plain = [reading.plain if (reading := readings[doc]) else doc for doc in undecided]
    for doc, starts in zip(undecided, splitter.starts(plain), strict=True):
        reading = readings[doc]
        _fill_marks(doc, list(reading.sentence_starts(starts)) if reading else starts)
    found = []
    for doc in docs:
        sentences = cut_sentences(doc[:])
        for sentence in sentences:
            if not sentence.is_stored and (reading := readings[doc]):
                reading.store(sentence)
        found.append([sentence for sentence in sentences if sentence.words])
    return found


def find_sentences(doc: Doc, splitter: Splitter = RULES) -> list[DocSentence]:
    return find_all_sentences([doc], splitter)[0]


def mark_one_sentence(doc: Doc) -> Doc:
    if len(doc):
        _set_marks(doc, np.full(len(doc), -1))
    return doc


def model_words(sentence: DocSentence) -> tuple[str, ...]:
    """Return the sentence's words as the models and lexicons are to see them."""
    return normalised(sentence.words)


def _is_undecided(doc: Doc) -> bool:
    return 0 in doc.to_array(SENT_START).tolist() and not doc.has_annotation("DEP")


def _fill_marks(doc: Doc, starts: list[int]) -> None:
    """Decide each undecided token: it starts a sentence if it is among `starts`."""
    given = doc.to_array(SENT_START).view(np.int64).tolist()
    marks = [mark or -1 for mark in given]
    for index in starts:
        marks[index] = given[index] or 1
    _set_marks(doc, np.array(marks))


def _set_marks(doc: Doc, marks: np.ndarray) -> None:
    """Set all boundaries at once, since setting `is_sent_start` scans the whole Doc each time."""
    marks[0] = 1
    doc.from_array([SENT_START], marks.astype(np.uint64))  # type: ignore[arg-type]
