"""Tokenising text whose accents stand apart from their letters."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

from spacy.tokens import Doc

from ...structures.words import composed


def as_if_composed(tokenise: Callable[[str], Doc], text: str) -> Doc:
    """The tokens that `text` has with composed accents. spaCy's rules miss the other spelling."""
    plain = composed(text)
    doc = tokenise(plain)
    if plain == text:
        return doc
    # Both spellings have the same length once they are fully decomposed.
    offsets, plain_offsets = (
        list(accumulate((len(unicodedata.normalize("NFD", c)) for c in each), initial=0))
        for each in (text, plain)
    )
    words, spaces, norms = [], [], []
    for token in doc:
        edges = (token.idx, token.idx + len(token))
        start, end = (bisect_left(offsets, plain_offsets[edge]) for edge in edges)
        if start < end:
            words.append(text[start:end])
            spaces.append(bool(token.whitespace_))
            norms.append(token.norm_)
        elif token.whitespace_:
            spaces[-1] = True
    doc = Doc(doc.vocab, words=words, spaces=spaces)
    for token, norm in zip(doc, norms, strict=True):
        token.norm_ = norm
    return doc
