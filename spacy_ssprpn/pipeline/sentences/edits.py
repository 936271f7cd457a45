"""Edits a text while remembering the original offsets, and carries tokens back to the original."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat

import numpy as np
import regex
from spacy.attrs import NORM
from spacy.tokens import Doc

from ...structures.words import composed

# The characters from a start up to an end, and what replaces them.
Edit = tuple[int, int, str]

_GAP_TOKENS = re.compile(r"\s+|<[^<>]*>|\S[^\s<]*")


class EditedText:
    """Applies edits to `original`, which gives `text`. They must be in order and not overlap."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        parts: list[str] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        done = 0
        for start, end, new in [*edits, (len(original), len(original), "")]:
            parts += original[done:start], new
            self._starts += [*range(done, start), *[start] * len(new)]
            self._ends += [*range(done + 1, start + 1), *[end] * len(new)]
            done = end
        self.original, self.text = original, "".join(parts)

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets in the original of the edited text from `start` up to `end`."""
        return self._starts[start], self._ends[end - 1]

    def restore(self, doc: Doc) -> Doc:
        """Return the tokens of `doc`, which has the edited text, over the original text.

        What lies between those tokens, such as markup, becomes further tokens.
        """
        words: list[str] = []
        spaces: list[bool] = []
        norms: list[int] = []
        for word, norm in self._pieces(doc):
            if word[0] == " " and words:
                spaces[-1], word = True, word[1:]
            if word:
                words.append(word)
                spaces.append(False)
                norms.append(norm)
        restored = Doc(doc.vocab, words=words, spaces=spaces)
        return restored.from_array([NORM], np.array(norms, np.uint64))  # type: ignore[arg-type]

    def _pieces(self, doc: Doc) -> Iterator[tuple[str, int]]:
        """Cut the original at the edges of the Doc's tokens. A piece has its token's norm, or 0."""
        text, done = self.original, 0
        for token in doc:
            start, end = self.origin(token.idx, token.idx + len(token))
            start = max(start, done)
            if start < end and not token.text.isspace():
                yield from zip(_GAP_TOKENS.findall(text, done, start), repeat(0))
                yield text[start:end], token.norm
                done = end
        yield from zip(_GAP_TOKENS.findall(text, done), repeat(0))


def tokenise_edited(
    tokenise: Callable[[str], Doc], text: str, *editors: Callable[[str], Iterable[Edit]]
) -> Doc:
    """Edit `text` with each editor in turn, tokenise it, and return those tokens over `text`."""
    for done, editor in enumerate(editors, 1):
        if edits := list(editor(text)):
            edited = EditedText(text, edits)
            return edited.restore(tokenise_edited(tokenise, edited.text, *editors[done:]))
    return tokenise(text)


def compose_accents(text: str) -> Iterator[Edit]:
    """Yield the edits that join each accent to its letter, as spaCy's tokenisers expect."""
    for letter in regex.finditer(r"\X", text) if composed(text) != text else ():
        if composed(letter[0]) != letter[0]:
            yield letter.start(), letter.end(), composed(letter[0])
