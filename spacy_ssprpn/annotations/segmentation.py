"""The sentences of a Doc, each as the list of its words: the tokens that are not white space."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START
from spacy.tokens import Doc, Span, Token

from ..boundaries.splitters import RULES, Splitter
from ..boundaries.tokeniser import SOFT_HYPHEN, word_of
from ..structures.words import composed


def find_sentences(doc: Doc, splitter: Splitter = RULES) -> list[list[Token]]:
    """The sentences of `doc`, after deciding every `is_sent_start` that is still None.

    As with spaCy's own segmenters, True and False stay as they are.
    """
    marks, is_space = doc.to_array([SENT_START, IS_SPACE]).view(np.int64).T
    if not marks.all() and not doc.has_annotation("DEP"):
        marks[marks == 0] = -1
        marks[list(splitter.starts(doc))] = 1
        _set_marks(doc, marks)
    if not doc.lang_:
        return marked_sentences(doc[:])
    # The same, without asking each token for its text and its mark.
    tokens, is_text = list(doc), (is_space == 0).tolist()
    edges = pairwise([0, *np.flatnonzero(marks == 1).tolist(), len(doc)])
    sentences = (list(compress(tokens[a:b], is_text[a:b])) for a, b in edges)
    return [words for words in sentences if words]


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
    texts = tuple([token.text for token in tokens])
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
