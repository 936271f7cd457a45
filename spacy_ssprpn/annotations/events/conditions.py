"""These rules recognise conditions, such as an "if", "unless" or "provided that" clause."""

from ...structures.nodes import Node
from ..phrases.syntax import Syntax, word_set
from .words import lemma

_OPENERS = word_set(
    """if unless provided providing assuming supposing in_case as_long so_long only_if except_if
    even_if on_condition subject_to conditional_on conditional_upon contingent_on contingent_upon
    in_the_event on_the_condition pending barring depending_on depending_upon"""
)
_INVERTED = word_set("had were should")
_FIRST_WORDS = _INVERTED | {opener.split()[0] for opener in _OPENERS}
# The tree may put the clause under these words, and not beside them.
_BEFORE_CLAUSE = word_set(
    """in_the_event in_case provided on_condition as_long so_long regardless_of no_matter
    to_the_extent"""
)
_ASKING = word_set("ask wonder inquire enquire question doubt know see check determine decide")


def asks(word: Node) -> bool:
    """Tell whether a clause under this word is an indirect question."""
    return lemma(word.word, word.label) in _ASKING


def is_condition(syntax: Syntax, node: Node) -> bool:
    """Tell whether a phrase states a condition."""
    first = syntax.words[node.start]
    if first not in _FIRST_WORDS or node.label not in ("SBAR", "PP", "SINV", "S", "ADVP"):
        return False
    if "SINV" in (node.label, node.children[0].label) or first in _INVERTED:
        return first in _INVERTED and (node.label != "S" and node.label != "PP")
    words = syntax.words[node.start : min(node.end, node.start + 3)]
    if node.label == "S" and (node.child(("NP",)) or node.child(("SBAR",))):
        return False  # a main clause that only begins with its condition
    if first in ("provided", "providing", "assuming") and node.label != "SBAR":
        return words[1:2] in (["that"], [","], ["however"])
    if first == "if" and any(map(asks, node.before()[:2])):
        return False
    return any(" ".join(words[:size]) in _OPENERS for size in (1, 2, 3))


def follows_condition(syntax: Syntax, clause: Node) -> bool:
    """Tell whether a clause comes after words such as "provided" or "in the event"."""
    before = syntax.words[max(clause.start - 3, 0) : clause.start]
    return any(" ".join(before[k:]) in _BEFORE_CLAUSE for k in range(len(before)))


def loose_condition(syntax: Syntax) -> Node | None:
    """Return a condition that the tree attaches to no verb, and so applies to every main clause.

    A very long sentence is parsed in parts, which can leave a condition apart from its clause.
    """
    pending = [syntax.root]
    while pending:
        node = pending.pop()
        is_whole = node.start == 0 and node.end == len(syntax.words)
        if not is_whole and is_condition(syntax, node):
            return node
        if node.label != "VP" and not node.child(("VP",)):
            pending += [child for child in reversed(node.children) if child.children]
    return None
