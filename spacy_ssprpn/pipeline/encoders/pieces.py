"""Splits words into the pieces of a pretrained tokenizer."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...structures.memo import Memo
from .base import Words, letter_case, plain_form

MAX_WORD_PIECES = 8
# Thai, Lao, Burmese, Khmer, Japanese and Chinese are written without spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff]+")


class PackedPieces(NamedTuple):
    """Holds concatenated sentences, shortest first, each between its start and end pieces."""

    inputs: np.ndarray  # [3, all pieces]: the id, position and letter case of each
    edges: np.ndarray  # [2, batch, words]: each word's first and last piece, and -1 on padding
    sizes: list[int]  # the pieces of each sentence, in the packed order


class PieceSplitter:
    """Splits words so that each gets at least one piece, and each sentence fits in `positions`."""

    def __init__(self, definition: str, positions: int, unspaced_scripts: bool = False) -> None:
        from tokenizers import Tokenizer

        self.definition, self.positions = definition, positions
        self.unspaced_scripts = unspaced_scripts
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.start, self.end = self._tokenizer.encode("").ids
        self.unknown = self._special("[UNK]", "<unk>")
        self.mask = self._special("[MASK]", "<mask>")
        self._pieces, self._cases = Memo(self._split_word), Memo(letter_case)

    def _special(self, *spellings: str) -> int:
        return next(id_ for id_ in map(self._tokenizer.token_to_id, spellings) if id_ is not None)

    def split(self, words: Words) -> list[list[int]]:
        pieces = list(map(self._pieces.__getitem__, words))
        room = self.positions - 2
        if sum(map(len, pieces)) > room:
            pieces = [_shorten(ids, max(1, room // len(words))) for ids in pieces]
        return pieces

    def pack(self, sentences: Sequence[Words]) -> PackedPieces:
        split = [self.split(words) for words in sentences]
        sizes = [2 + sum(map(len, pieces)) for pieces in split]
        # The start and the end count as words here.
        words: list[list[int]] = []
        cases: list[int] = []
        openings = [0] * len(sentences)
        for row in sorted(range(len(sentences)), key=sizes.__getitem__):
            openings[row] = len(words) + 1
            words += [self.start], *split[row], [self.end]
            cases += 0, *map(self._cases.__getitem__, sentences[row]), 0
        sizes.sort()
        ids = np.fromiter(chain.from_iterable(words), np.int64)
        counts = np.fromiter(map(len, words), np.int64)
        ends = counts.cumsum()
        positions = np.fromiter(chain.from_iterable(map(range, sizes)), np.int64)
        inputs = np.array([ids, positions, np.array(cases).repeat(counts)])
        lengths, firsts = np.array([[*map(len, sentences)], openings])[..., None]
        steps = np.arange(lengths.max())
        edges = np.array([ends - counts, ends - 1]).take(firsts + steps, 1, mode="clip")
        return PackedPieces(inputs, np.where(steps < lengths, edges, -1), sizes)

    def _split_word(self, word: str) -> list[int]:
        # Byte-level tokenizers mark the start of a word by the space before it.
        text = " " + plain_form(word).encode(errors="replace").decode()
        if self.unspaced_scripts and _UNSPACED.fullmatch(word):
            # Pretraining never saw a space before such a word, and the tokenizer would add one.
            ids = [piece.id for piece in self._tokenizer.model.tokenize(word)]
        else:
            ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        if not ids or {self.start, self.end, self.mask}.intersection(ids):
            ids = [self.unknown]
        return _shorten(ids, MAX_WORD_PIECES)


def _shorten(ids: list[int], limit: int) -> list[int]:
    """Drop pieces from the middle: the ending says most about a word's syntax."""
    return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]
