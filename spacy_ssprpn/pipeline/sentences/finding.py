"""Finds the sentences of a Doc, and the words that the models read in them."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.sentences import DocSentence, TokenTable
from ...structures.memo import Memo
from ...structures.words import normalised
from .splitters import RULES, Splitter
from .words import WordFinder, word_finder


def find_all_sentences(docs: Iterable[Doc], splitter: Splitter = RULES) -> list[list[DocSentence]]:
    """Return each Doc's sentences, after deciding every `is_sent_start` that is still None.

    As with spaCy's own segmenters, True and False stay as they are.
    """
    tables = list(map(TokenTable.of, docs))
    finders: Memo[int, WordFinder | None] = Memo(lambda k: word_finder(tables[k]))
    undecided = [
        k
        for k, table in enumerate(tables)
        if 0 in table.marks and not table.doc.has_annotation("DEP")
    ]
    plain = [finder.plain if (finder := finders[k]) else tables[k] for k in undecided]
    for k, starts in zip(undecided, splitter.starts(plain), strict=True):
        finder = finders[k]
        _fill_marks(tables[k], finder.sentence_starts(starts) if finder else starts)
    found = []
    for k, table in enumerate(tables):
        sentences = table.sentences()
        for sentence in sentences:
            if not sentence.is_stored and (finder := finders[k]):
                finder.store(sentence)
        found.append([sentence for sentence in sentences if sentence.words])
    return found


def find_sentences(doc: Doc, splitter: Splitter = RULES) -> list[DocSentence]:
    """Return the sentences of one Doc, as `find_all_sentences` does for a batch."""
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


def _fill_marks(table: TokenTable, starts: Iterable[int]) -> None:
    """Decide each undecided token, in the table and its Doc. Those in `starts` open a sentence."""
    marks = table.marks
    for index in starts:
        marks[index] = marks[index] or 1
    marks[:] = [mark or -1 for mark in marks]
    _set_marks(table.doc, np.array(marks))


def _set_marks(doc: Doc, marks: np.ndarray) -> None:
    """Set all boundaries at once, since setting `is_sent_start` scans the whole Doc each time."""
    marks[0] = 1
    doc.from_array([SENT_START], marks.astype(np.uint64))  # type: ignore[arg-type]
