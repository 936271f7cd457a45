"""Turns a dependency parse into a second source of phrases."""

from collections.abc import Sequence

from ..structures.trees import Bracket, Tree, pre_order

_PHRASE_OF_TAG = {"IN": "PP", "TO": "PP", "JJ": "ADJP", "RB": "ADVP", "WD": "WHNP", "WP": "WHNP"}
_NOMINAL_TAGS = ("NN", "PR", "CD", "EX", "DT")
# Dependents that a treebank leaves as bare words in their head's phrase.
_BARE = frozenset({"det", "compound", "amod", "nummod", "aux", "auxpass", "mark", "cc", "punct"})
_SUBJECTS = ("nsubj", "csubj", "expl")


def tree_from_dependencies(
    heads: Sequence[int], relations: Sequence[str], tags: Sequence[str]
) -> Tree:
    """Make each word's subtree a phrase, where it is contiguous. A root is its own head.

    Tags are the Penn Treebank's and relations those of spaCy's English pipelines.
    """
    subtrees = [[position] for position in range(len(heads))]
    for position in range(len(heads)):
        ancestor = position
        while heads[ancestor] != ancestor:
            ancestor = heads[ancestor]
            subtrees[ancestor].append(position)
    brackets = []
    for head, subtree in enumerate(subtrees):
        start, end = min(subtree), max(subtree) + 1
        if end - start != len(subtree) or (len(subtree) == 1 and relations[head] in _BARE):
            continue
        children = [child for child in subtree[1:] if heads[child] == head]
        tag = tags[head]
        if tag.startswith("VB"):
            has_subject = any(relations[child].startswith(_SUBJECTS) for child in children)
            brackets.append(Bracket(start, end, "S" if has_subject else "VP"))
        elif tag.startswith(_NOMINAL_TAGS):
            brackets.append(Bracket(start, end, "NP"))
            # The noun that a relative clause modifies is an argument without that clause.
            clauses = [c for c in children if c > head and relations[c] in ("relcl", "acl")]
            if clauses and _is_cut(cut := min(subtrees[clauses[0]]), head, children, subtrees):
                comma = tags[cut - 1] == "," and subtrees[cut - 1] == [cut - 1]
                brackets.append(Bracket(start, cut - (comma and cut - 1 in children), "NP"))
        elif tag[:2] in _PHRASE_OF_TAG:
            brackets.append(Bracket(start, end, _PHRASE_OF_TAG[tag[:2]]))
    return Tree(tuple(tags), pre_order(brackets))


def _is_cut(cut: int, head: int, children: list[int], subtrees: list[list[int]]) -> bool:
    """Tell whether a phrase that ends here would cross no dependent."""
    return cut > head and not any(min(subtrees[c]) < cut <= max(subtrees[c]) for c in children)
