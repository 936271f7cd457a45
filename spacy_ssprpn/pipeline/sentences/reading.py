"""Finds the words of a Doc whose tokens may have been merged."""

from itertools import pairwise

from spacy.tokens import Doc

from ...structures.words import Words
from .tokeniser import english_tokeniser


def read_words(doc: Doc) -> Words | None:
    """Return the words that the Doc had before any merge, or None if those are its tokens."""
    if doc.vocab.lang != "en":
        return None
    has_spaced_tokens = any(len(token.text.split()) > 1 for token in doc)
    if doc.has_unknown_spaces:
        return Words.found_in(doc.text, doc.text.split()) if has_spaced_tokens else None
    # Merging an entity or a noun chunk such as "5%" leaves no trace in the token.
    if not (has_spaced_tokens or doc.has_annotation("ENT_IOB") or doc.has_annotation("DEP")):
        return None
    text = doc.text
    tokens = (*doc, *english_tokeniser()(text))
    edges = sorted({edge for token in tokens for edge in (token.idx, token.idx + len(token))})
    pieces = (text[start:end].strip() for start, end in pairwise(edges))
    return Words.found_in(text, [piece for piece in pieces if piece])
