"""Cuts a multilingual tokenizer down to the pieces that one language needs."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import SettingError
from .base import Words, plain_form

Definition = dict[str, Any]  # as in tokenizer.json

_WORD_START, _WORD_MIDDLE = "▁", "##"
# These scripts have no spaces, so the mark of a word's start would be a piece of its own.
_NO_START_MARK = {
    "type": "Split",
    "pattern": {"Regex": r"▁(?=[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}])"},
    "behavior": "Removed",
    "invert": False,
}
_SPECIAL = ("[UNK]", "[MASK]", "[CLS]", "[SEP]", "<unk>", "<mask>", "<s>", "</s>")
_SMOOTHING = 5.0
_RARE_CHARACTER = 1e-5


def cut_vocabulary(
    tokenizer: Definition, sentences: Iterable[Words], size: int
) -> tuple[Definition, list[int]]:
    """Return the tokenizer with only `size` pieces, and the number that each of them had.

    First come the characters that spell any word, then the pieces that `sentences` use, then
    those that look most like their words. A word whose pieces are kept is split as before.
    """
    from tokenizers import Tokenizer

    model = tokenizer["model"]
    if model.get("type") == "BPE" or "merges" in model:
        raise SettingError(
            "vocabulary_size needs a WordPiece or Unigram tokenizer, as multilingual encoders "
            "have, and this one is BPE. Leave the setting out."
        )
    if _is_unigram(model) and _NO_START_MARK not in (steps := _pre_tokenizers(tokenizer)):
        joined = {"type": "Sequence", "pretokenizers": [*steps, _NO_START_MARK]}
        tokenizer = tokenizer | {"pre_tokenizer": joined}
    tokenizer = tokenizer | {"padding": None, "truncation": None}
    whole = Tokenizer.from_str(json.dumps(tokenizer))
    words = Counter(
        plain_form(word).encode(errors="replace").decode() for words in sentences for word in words
    )
    uses: Counter[int] = Counter()
    for word, count in words.items():
        for number in whole.encode(f" {word}").ids:
            uses[number] += count
    pieces = {number: piece for piece, number in whole.get_vocab().items()}
    spelled = {number: _spelling(piece, model) for number, piece in pieces.items()}
    alphabet = {*map(chr, range(32, 256)), *"".join(words), *"".join(words).lower(), ""}
    specials = {token["id"] for token in tokenizer["added_tokens"]}
    needed = {
        number
        for number, piece in pieces.items()
        if number in specials or piece in _SPECIAL or spelled[number].lstrip() in alphabet
    }
    likeness = _Likeness(words)
    others = sorted(
        pieces.keys() - needed, key=lambda k: (-uses[k], -likeness(spelled[k].lower()), k)
    )
    kept = sorted([*needed, *others[: max(0, size - len(needed))]])
    return _renumbered(tokenizer, {old: new for new, old in enumerate(kept)}), kept


class _Likeness:
    """Rates how much a piece looks like the given words, by a model of their character trigrams."""

    def __init__(self, words: Iterable[str]) -> None:
        self.counts = Counter(gram for word in words for gram in self._grams(f" {word.lower()}"))
        self.counts[""] = sum(count for gram, count in self.counts.items() if len(gram) == 1)

    def __call__(self, text: str) -> float:
        if not all(map(self.counts.__contains__, text)):
            return -math.inf
        ends = range(1 + text.startswith(" "), len(text) + 1)
        return sum(math.log(self._chance(text[max(0, k - 3) : k])) for k in ends) / len(text)

    def _chance(self, gram: str) -> float:
        shorter = self._chance(gram[1:]) if len(gram) > 1 else _RARE_CHARACTER
        return (self.counts[gram] + _SMOOTHING * shorter) / (self.counts[gram[:-1]] + _SMOOTHING)

    @staticmethod
    def _grams(text: str) -> Iterator[str]:
        return (text[k : k + n] for n in (1, 2, 3) for k in range(len(text) - n + 1))


def _is_unigram(model: Definition) -> bool:
    return isinstance(model["vocab"], list)


def _pre_tokenizers(tokenizer: Definition) -> list[Definition]:
    step = tokenizer.get("pre_tokenizer")
    return step.get("pretokenizers", [step]) if step else []


def _spelling(piece: str, model: Definition) -> str:
    """Return a piece's characters, with a space before them if the piece starts a word."""
    if _is_unigram(model):
        return piece.replace(_WORD_START, " ")
    return piece.removeprefix(_WORD_MIDDLE) if piece.startswith(_WORD_MIDDLE) else f" {piece}"


def _renumbered(tokenizer: Definition, numbers: dict[int, int]) -> Definition:
    model, vocabulary = tokenizer["model"], tokenizer["model"]["vocab"]
    if _is_unigram(model):
        kept = [entry for number, entry in enumerate(vocabulary) if number in numbers]
        model = model | {"vocab": kept, "unk_id": numbers[model["unk_id"]]}
    else:
        model = model | {"vocab": {p: numbers[k] for p, k in vocabulary.items() if k in numbers}}

    def moved(value: Any, key: str = "") -> Any:
        """Added tokens and post-processors hold numbers of pieces under these keys."""
        if isinstance(value, dict):
            return {name: moved(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [moved(inner, key) for inner in value]
        return (
            numbers[value] if type(value) is int and key in ("id", "ids", "cls", "sep") else value
        )

    holders = {name: moved(tokenizer[name]) for name in ("added_tokens", "post_processor")}
    return tokenizer | holders | {"model": model}
