"""Edits a text while remembering the original offsets, and carries tokens back to the original."""

import re
from collections.abc import Iterable

import numpy as np
from spacy.attrs import NORM
from spacy.tokens import Doc

# The characters from a start up to an end, and what replaces them.
Edit = tuple[int, int, str]

_GAP_TOKENS = re.compile(r"\s+|<[^<>]*>|\S[^\s<]*")


class EditedText:
    """Holds the `text` that edits, in order and without overlaps, make of an `original`."""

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
        """Return the tokens of `doc`, which has the edited text, over the original text."""
        origins = [self.origin(token.idx, token.idx + len(token)) for token in doc]
        return tokens_over(self.original, doc, origins)


def tokens_over(text: str, doc: Doc, places: Iterable[tuple[int, int]]) -> Doc:
    """Return a Doc of `text` that has a token at each of `places`, one for each token of `doc`.

    What lies between those places, such as markup, becomes further tokens.
    """
    words: list[str] = []
    spaces: list[bool] = []
    norms: list[int] = []
    done = 0

    def add(word: str, norm: int = 0) -> None:
        if word[0] == " " and words:
            spaces[-1], word = True, word[1:]
        if word:
            words.append(word)
            spaces.append(False)
            norms.append(norm)

    for token, (start, end) in zip(doc, places, strict=True):
        if start < end and not token.text.isspace():
            for piece in _GAP_TOKENS.findall(text, done, start):
                add(piece)
            add(text[start:end], token.norm)
            done = end
    for piece in _GAP_TOKENS.findall(text, done):
        add(piece)
    restored = Doc(doc.vocab, words=words, spaces=spaces)
    return restored.from_array([NORM], np.array(norms, np.uint64))  # type: ignore[arg-type]
