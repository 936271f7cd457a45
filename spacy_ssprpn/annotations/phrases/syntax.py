"""Prepares a sentence's tree for the rules, which walk it as linked nodes."""

from collections.abc import Sequence

from ...structures.nodes import LinkedTree, Node
from ...structures.trees import UNLABELLED, Extent, Tree

PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
CLAUSES = frozenset({"S", "SINV", "SQ"})
CONJUNCTIONS = frozenset({"CC", "CONJP"})
NOMINALS = frozenset({"NP", "NML", "NX", "NAC", "WHNP"})
VERBS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})
FINITE = frozenset({"VBD", "VBP", "VBZ", "MD"})
DEFINITE = frozenset(
    {"the", "this", "that", "these", "its", "his", "her", "their", "our", "my", "your"}
)
_PARTNERS = {"``": "''", "''": "``", "-LRB-": "-RRB-", "-RRB-": "-LRB-"}
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘´ʼ′", "'"))


class Syntax(LinkedTree):
    """Holds a sentence's tree as linked nodes, with its tags and its words in lower case."""

    def __init__(self, words: Sequence[str], tree: Tree) -> None:
        self.words = list(map(str.lower, words))
        if not "".join(words).isascii():
            self.words = [w if w.isascii() else w.translate(_APOSTROPHES) for w in self.words]
        self.cased, self.tags = words, tree.tags
        super().__init__(tree, self.words)

    def trimmed(self, start: int, end: int) -> Extent:
        """Return the extent without punctuation at its edges. Quotes and brackets stay in pairs."""
        first, last, tags = start, end, self.tags
        while first < last and tags[first] in PUNCTUATION and self._is_loose(first, first, last):
            first += 1
        while (
            first < last and tags[last - 1] in PUNCTUATION and self._is_loose(last - 1, first, last)
        ):
            last -= 1
        return (first, last) if first < last else (start, end)

    def text(self, node: Node) -> str:
        """Return a node's words in lower case, joined by spaces."""
        return " ".join(self.words[node.start : node.end])

    def _is_loose(self, at: int, start: int, end: int) -> bool:
        partner = _PARTNERS.get(self.tags[at])
        return partner is None or partner not in self.tags[start:end]


def has_labels(tree: Tree) -> bool:
    """Tell whether a tree has labels, which those of a parser that learned from raw text lack."""
    if tree.tags and tree.tags[0] != UNLABELLED:
        return True
    return {*tree.tags, *(bracket.label for bracket in tree.brackets)} != {UNLABELLED}


def word_set(words: str) -> frozenset[str]:
    """Split a string into a set of words. An underscore joins the words of a phrase."""
    return frozenset(word.replace("_", " ") for word in words.split())
