"""Tokenises text whose accents stand apart from their letters."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

from spacy.tokens import Doc

from ...structures.words import composed
from .edits import tokens_over


def as_if_composed(tokenise: Callable[[str], Doc], text: str) -> Doc:
    """Return the tokens that `text` has with composed accents, which spaCy's rules expect."""
    plain = composed(text)
    doc = tokenise(plain)
    if plain == text:
        return doc
    # Both spellings have the same length once they are fully decomposed.
    offsets, plain_offsets = (
        list(accumulate((len(unicodedata.normalize("NFD", c)) for c in each), initial=0))
        for each in (text, plain)
    )

    def origin(offset: int) -> int:
        return bisect_left(offsets, plain_offsets[offset])

    return tokens_over(text, doc, [(origin(t.idx), origin(t.idx + len(t))) for t in doc])
