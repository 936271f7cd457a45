"""Finds the sentences of a Doc, and the words that the models read in them."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.segmentation import DocSentence, cut_sentences
from ...structures.memo import Memo
from ...structures.words import normalised
from .splitters import RULES, Splitter
from .words import word_finder


def find_all_sentences(docs: Iterable[Doc], splitter: Splitter = RULES) -> list[list[DocSentence]]:
    """Return each Doc's sentences, after deciding every `is_sent_start` that is still None.

    As with spaCy's own segmenters, True and False stay as they are.
    """
    docs, finders = list(docs), Memo(word_finder)
    undecided = list(filter(_is_undecided, docs))
    plain = [finder.plain if (finder := finders[doc]) else doc for doc in undecided]
    for doc, starts in zip(undecided, splitter.starts(plain), strict=True):
        finder = finders[doc]
        _fill_marks(doc, list(finder.sentence_starts(starts)) if finder else starts)
    found = []
    for doc in docs:
        sentences = cut_sentences(doc[:])
        for sentence in sentences:
            if not sentence.is_stored and (finder := finders[doc]):
                finder.store(sentence)
        found.append([sentence for sentence in sentences if sentence.words])
    return found


def find_sentences(doc: Doc, splitter: Splitter = RULES) -> list[DocSentence]:
    return find_all_sentences([doc], splitter)[0]


def mark_one_sentence(doc: Doc) -> Doc:
    """Set the Doc's boundaries so that all of it is one sentence."""
    if len(doc):
        _set_marks(doc, np.full(len(doc), -1))
    return doc


def tokenise_sentence(nlp: Language, text: str) -> list[str]:
    """Return the words of a text that is one sentence, without white space or markup."""
    sentences = find_sentences(mark_one_sentence(nlp.make_doc(text)))
    return [word for sentence in sentences for word in sentence.by_token().words]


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
