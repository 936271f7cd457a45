"""Finds the words of a Doc whose tokens are not its words, because of markup or merges."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, pairwise

from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ...annotations.sentences import DocSentence, TokenTable
from ...annotations.storage.layers import PLAIN_TEXT
from ...structures.words import Words
from .edits import Edit, EditedText
from .markup import MARKUP_HINT, find_markup
from .tokeniser import CONTRACTION, MISSING_SPACE, tokeniser_for

_SPACED = re.compile(r"[^\s\0]\s+[^\s\0]")
_UNSPLIT = re.compile(rf"{CONTRACTION}\b|{'|'.join(MISSING_SPACE)}")
_OPENING_MARKUP = re.compile(r"(?:<(?!br)\w[^<>]*>\s*|[*_`~\[#]|(?<=#) )*\Z")
_LONGEST_OPENING = 500


class WordFinder:
    """Finds a Doc's words by tokenising its text again without markup.

    `plain` holds those new tokens. No word crosses the edge of one of the Doc's own tokens, unless
    markup lies inside the word.
    """

    def __init__(
        self, table: TokenTable, edits: list[Edit], tokenise: Callable[[str], Doc]
    ) -> None:
        self._edited, self._edges = EditedText(table.doc.text, edits), table.offsets
        self.plain = TokenTable.of(tokenise(self._edited.text))
        tokens = zip(self.plain.texts, self.plain.offsets, strict=True)
        rows = [row for text, at in tokens if not text.isspace() for row in self._cut(text, at)]
        texts, starts, ends, self._plain_starts = zip(*rows, strict=True) if rows else [()] * 4
        self._words = Words(texts, starts, ends)

    def _cut(self, word: str, offset: int) -> Iterator[tuple[str, int, int, int]]:
        """Cut a word where the Doc's own tokens end.

        Each piece comes with its start and end in the Doc, and its start in `plain`.
        """
        start, end = self._edited.origin(offset, offset + len(word))
        if end - start != len(word):
            yield word, start, end, offset
            return
        edges = self._edges[bisect_right(self._edges, start) : bisect_left(self._edges, end)]
        for left, right in pairwise([start, *edges, end]):
            yield word[left - start : right - start], left, right, offset + left - start

    def sentence_starts(self, plain_indices: Iterable[int]) -> Iterator[int]:
        """Convert sentence starts in `plain` into tokens of the Doc.

        A sentence takes the markup that opens just before its first word, such as "<p>".
        """
        for index in plain_indices:
            at = bisect_left(self._plain_starts, self.plain.offsets[index])
            if 0 < at < len(self._plain_starts):
                before, start = self._words.ends[at - 1], self._words.starts[at]
                first = max(before, start - _LONGEST_OPENING)
                opening, *_ = _OPENING_MARKUP.findall(self._edited.original, first, start)
                last = bisect_right(self._edges, start) - 1
                token = min(bisect_left(self._edges, start - len(opening)), last)
                if self._edges[token] >= before:
                    yield token

    def store(self, sentence: DocSentence) -> None:
        """Give the sentence its words, and its plain text if it has markup."""
        starts = self._words.starts
        part = slice(
            bisect_left(starts, sentence.start_char), bisect_left(starts, sentence.end_char)
        )
        words = Words(*(column[part] for column in self._words))  # type: ignore[arg-type]
        sentence.set_words(words)
        if words.texts:
            first, last = self._plain_starts[part.start], self._plain_starts[part.stop - 1]
            text = self._edited.text[first : last + len(words.texts[-1])]
            if text != self._edited.original[words.starts[0] : words.ends[-1]]:
                sentence.write(PLAIN_TEXT, text)


def word_finder(table: TokenTable) -> WordFinder | None:
    """Return a WordFinder for the Doc, or None if its tokens are already its words."""
    doc, odd_tokens = table.doc, "\0".join(filterfalse(str.isalpha, table.texts))
    is_english = doc.vocab.lang == "en"
    is_merged = is_english and _SPACED.search(odd_tokens)
    if doc.has_unknown_spaces:
        # The Doc was made from a list of words, and none of those is markup.
        return WordFinder(table, [], Tokenizer(doc.vocab)) if is_merged else None
    edits = find_markup(doc.text) if MARKUP_HINT.search(odd_tokens) else []
    # Merging an entity or a noun chunk such as "5%" leaves no trace in the token.
    may_be_merged = is_english and (doc.has_annotation("ENT_IOB") or doc.has_annotation("DEP"))
    if edits or is_merged or may_be_merged or (is_english and _UNSPLIT.search(odd_tokens)):
        return WordFinder(table, edits, tokeniser_for(doc.vocab.lang).tokenise_plain)
    return None
