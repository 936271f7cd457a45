"""Compiles Tregex patterns, checks their labels and matches them against trees."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from ...errors import AnnotationError, PatternError
from ...structures.nodes import ROOT
from ...structures.trees import UNLABELLED, Bracket, Tree
from ..phrases.syntax import has_labels
from ..readers.labels import near_miss
from ..readers.penn import FUNCTIONS, PHRASES, TAGS
from .reader import Description, PatternReader
from .trees import SearchTree

_MAX_CHARACTERS = 5_000
# A pattern with one of these cannot match an unlabelled tree, as a label or as a word.
_PENN_LABELS = {label for label in PHRASES | TAGS if label[0].isalpha()} - {UNLABELLED, "XX"}


class Pattern:
    """Finds the nodes that fit one Tregex pattern. `literals` are the labels and words in it."""

    def __init__(self, text: str) -> None:
        if len(text) > _MAX_CHARACTERS:
            raise PatternError(f"A pattern may have at most {_MAX_CHARACTERS:,} characters.")
        reader = PatternReader(text)
        self._text, self._matcher, self._descriptions = text, reader.matcher, reader.descriptions
        self.literals = [each for node in self._descriptions for each in node.literals]
        self._needs_labels = any(map(_needs_labels, self._descriptions))

    def matches(self, words: Sequence[str], tree: Tree) -> list[Bracket]:
        """Return each node that the pattern's first node matches, once, in pre-order."""
        if self._needs_labels and not has_labels(tree):
            raise AnnotationError(
                f"The pattern {self._text!r} needs labels, and this tree has only X: its parser "
                "learned from raw text. Use a parser that learned from a treebank."
            )
        searched = SearchTree(words, tree)
        return [
            Bracket(node.start, node.end, node.label if node.children else "")
            for node in searched.nodes
            if self._matcher(searched, node, frozenset())
        ]

    def check_labels(
        self, labels: Collection[str] = PHRASES | TAGS, functions: Collection[str] = FUNCTIONS
    ) -> None:
        """Refuse a pattern that asks for a phrase label, tag or function tag not among these."""
        known = {*labels, ROOT}
        for node in self._descriptions:
            for literal in (each for each in node.literals if each not in known):
                category, *tags = literal.split("-")
                if category in known and (category in PHRASES or _is_label(node, known)):
                    for tag in (each for each in tags if each not in functions):
                        if tag.isupper() or tags[0] in functions or _is_label(node, known):
                            raise _unknown(literal, tag, functions)
                elif _is_label(node, known):
                    raise _unknown(literal, category or literal, known)


@lru_cache(maxsize=256)
def compile_pattern(text: str) -> Pattern:
    """Return the compiled pattern for a text, or raise `PatternError`."""
    return Pattern(text)


def _needs_labels(node: Description) -> bool:
    """Tell whether a description asks for a Penn label or a head."""
    return (
        "#" in node.operator
        or any(literal.partition("-")[0] in _PENN_LABELS for literal in node.literals)
        or any(
            any(map(each.search, _PENN_LABELS)) and not each.search(UNLABELLED)
            for each in node.expressions
        )
    )


def _is_label(node: Description, known: Collection[str]) -> bool:
    """Tell whether a node cannot be a word. Words have no children or sisters, and have a tag."""
    parents = {each.partition("-")[0] for each in node.parent.literals} if node.parent else set()
    is_child = node.operator.startswith("<") and not node.operator.startswith(("<<", "<+"))
    is_list_of_labels = all(map(str.isupper, node.literals)) and any(
        literal in known for literal in node.literals
    )
    return (
        any(each.startswith(("<", "$")) and each != "<=" for each in node.operators)
        or node.operator.startswith((">", "$"))
        or (is_child and bool(parents) and parents <= PHRASES - {UNLABELLED})
        or (is_list_of_labels and not node.operator.startswith("<"))
    )


def _unknown(literal: str, part: str, known: Collection[str]) -> PatternError:
    """Return the error for a label of which this part, a category or function tag, is unknown."""
    meant = near_miss(part, known)
    hint = f"; did you mean {meant.join(literal.rsplit(part, 1))}?" if meant else "."
    return PatternError(f"The pattern can never match {literal}, as no node has that label{hint}")
