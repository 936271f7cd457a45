"""Finds the sentences of a Doc, and the words that the models read in them."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc

from ...annotations.segmentation import DocSentence, cut_sentences
from ...structures.words import normalised
from .reading import read_words
from .splitters import RULES, Splitter


def find_all_sentences(docs: Iterable[Doc], splitter: Splitter = RULES) -> list[list[DocSentence]]:
    """Return each Doc's sentences, after deciding every `is_sent_start` that is still None.

    As with spaCy's own segmenters, True and False stay as they are.
    """
    return [_sentences(doc, splitter) for doc in docs]


def find_sentences(doc: Doc, splitter: Splitter = RULES) -> list[DocSentence]:
    return find_all_sentences([doc], splitter)[0]


def _sentences(doc: Doc, splitter: Splitter) -> list[DocSentence]:
    marks = doc.to_array(SENT_START).astype(np.int64)
    if not marks.all() and not doc.has_annotation("DEP"):
        marks[marks == 0] = -1
        marks[list(splitter.starts(doc))] = 1
        _set_marks(doc, marks)
    sentences = cut_sentences(doc[:])
    fresh = [sentence for sentence in sentences if not sentence.is_stored]
    if fresh and (words := read_words(doc)) is not None:
        for sentence in fresh:
            sentence.set_words(words.between(sentence.start_char, sentence.end_char))
    return [sentence for sentence in sentences if sentence.words]


def mark_one_sentence(doc: Doc) -> Doc:
    if len(doc):
        _set_marks(doc, np.full(len(doc), -1))
    return doc


def model_words(sentence: DocSentence) -> tuple[str, ...]:
    """Return the sentence's words as the models and lexicons are to see them."""
    return normalised(sentence.words)


def _set_marks(doc: Doc, marks: np.ndarray) -> None:
    """Set all boundaries at once, since setting `is_sent_start` scans the whole Doc each time."""
    marks[0] = 1
    doc.from_array([SENT_START], marks.astype(np.uint64))  # type: ignore[arg-type]
