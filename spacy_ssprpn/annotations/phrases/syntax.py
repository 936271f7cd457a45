"""A tree as linked nodes, which is how the rules walk it."""

from collections.abc import Sequence

from ...structures.nodes import LinkedTree, Node
from ...structures.trees import UNLABELLED, Extent, Tree

PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
CLAUSES = frozenset({"S", "SINV", "SQ"})
CONJUNCTIONS = frozenset({"CC", "CONJP"})
NOMINALS = frozenset({"NP", "NML", "NX", "NAC", "WHNP"})
VERBS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})
FINITE = frozenset({"VBD", "VBP", "VBZ", "MD"})


class Syntax(LinkedTree):
    """The syntax of a sentence is its linked tree, with the words in lower case."""

    def __init__(self, words: Sequence[str], tree: Tree) -> None:
        self.words = [word.lower().replace("’", "'") for word in words]
        self.cased = words
        self.tags = tree.tags
        super().__init__(tree, self.words)

    def trimmed(self, start: int, end: int) -> Extent:
        """Without commas, stops and dashes at the edges. Quotes and brackets stay in pairs."""
        first, last = start, end
        while first < last and self._is_loose(first, first, last):
            first += 1
        while first < last and self._is_loose(last - 1, first, last):
            last -= 1
        return (first, last) if first < last else (start, end)

    def text(self, node: Node) -> str:
        return " ".join(self.words[node.start : node.end])

    def _is_loose(self, at: int, start: int, end: int) -> bool:
        partner = _PARTNERS.get(self.tags[at])
        return self.tags[at] in PUNCTUATION and partner not in self.tags[start:end]


_PARTNERS = {"``": "''", "''": "``", "-LRB-": "-RRB-", "-RRB-": "-LRB-"}


def has_labels(tree: Tree) -> bool:
    """False for the trees of a parser that learned from raw text."""
    labels = {*tree.tags, *(bracket.label for bracket in tree.brackets)}
    return labels != {UNLABELLED}


def word_set(words: str) -> frozenset[str]:
    """A table entry. An underscore joins the words of a phrase."""
    return frozenset(word.replace("_", " ") for word in words.split())
