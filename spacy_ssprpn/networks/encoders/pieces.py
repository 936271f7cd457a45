"""Splitting words into the pieces of a pretrained tokenizer."""

from .base import Words, plain_form

MAX_WORD_PIECES = 8
_CACHED_WORDS = 50_000


class PieceSplitter:
    """Every word gets at least one piece, and every sentence fits in `positions`."""

    def __init__(self, definition: str, positions: int) -> None:
        from tokenizers import Tokenizer

        self.definition, self.positions = definition, positions
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.start, self.end = self._tokenizer.encode("").ids
        self.unknown = self._special("[UNK]", "<unk>")
        self.mask = self._special("[MASK]", "<mask>")
        self._cache: dict[str, list[int]] = {}

    def _special(self, *spellings: str) -> int:
        return next(id_ for id_ in map(self._tokenizer.token_to_id, spellings) if id_ is not None)

    def split(self, words: Words) -> list[list[int]]:
        pieces = [self._cache.get(word) or self._split_word(word) for word in words]
        room = self.positions - 2
        if sum(map(len, pieces)) > room:
            pieces = [_shorten(ids, max(1, room // len(words))) for ids in pieces]
        return pieces

    def _split_word(self, word: str) -> list[int]:
        # Byte-level tokenizers mark the start of a word by the space before it.
        text = " " + plain_form(word).encode(errors="replace").decode()
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        if not ids or {self.start, self.end, self.mask}.intersection(ids):
            ids = [self.unknown]
        if len(self._cache) >= _CACHED_WORDS:
            self._cache.clear()
        pieces = self._cache[word] = _shorten(ids, MAX_WORD_PIECES)
        return pieces


def _shorten(ids: list[int], limit: int) -> list[int]:
    """Drop pieces from the middle: the ending says most about a word's syntax."""
    return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]
