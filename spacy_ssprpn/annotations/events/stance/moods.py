"""What a clause shows by its own words: a question, an order, a condition or hearsay."""

from enum import IntEnum

from ....structures.nodes import Node
from ...phrases.syntax import Syntax, word_set
from ..predication import Predication
from ..words import lemma


class Stance(IntEnum):
    OPEN = 0
    REPORTED = 1
    ASSERTED = 2


CONDITIONS = word_set(
    "if unless provided providing assuming supposing in_case as_long so_long only_if except_if"
)
_INVERTED_CONDITIONS = word_set("had were should")
_BEFORE_CONDITIONS = word_set(
    "in_the_event provided on_condition as_long so_long regardless_of no_matter to_the_extent"
)
_HEARSAY = word_set("allegedly reportedly supposedly purportedly apparently according")
_DOUBT = word_set("perhaps maybe possibly probably hopefully almost nearly either")
_ASKING = word_set("ask wonder inquire enquire question doubt know see check determine decide")
_NEGATIVE_OPENERS = word_set("no nor neither never not only nowhere rarely seldom")


def opening(syntax: Syntax, node: Node) -> tuple[str, str]:
    """The first word, and the first two."""
    words = syntax.words[node.start : node.start + 2]
    return words[0], " ".join(words)


def asks(word: Node) -> bool:
    return lemma(word.word, word.label) in _ASKING


def left_by(syntax: Syntax, modifier: Node, predicate: int) -> Stance:
    """The most that a predicate can be with this modifier."""
    first = syntax.words[modifier.start]
    if first in _HEARSAY and modifier.label != "NP":
        return Stance.REPORTED
    if first in _DOUBT and modifier.start < predicate and modifier.end - modifier.start == 1:
        return Stance.OPEN
    return Stance.OPEN if is_condition(syntax, modifier) else Stance.ASSERTED


def is_condition(syntax: Syntax, node: Node) -> bool:
    if node.label not in ("SBAR", "PP", "SINV", "S"):
        return False
    words = opening(syntax, node)
    if "SINV" in (node.label, node.children[0].label):
        return words[0] in _INVERTED_CONDITIONS
    if node.label == "S":
        return words[1] in ("provided that", "provided ,")
    if words[0] == "if" and any(map(asks, node.before()[:2])):
        return False
    in_the_event = syntax.words[node.start : node.start + 3] == ["in", "the", "event"]
    return in_the_event or words[0] == "should" or not CONDITIONS.isdisjoint(words)


def follows_condition(syntax: Syntax, clause: Node) -> bool:
    """The clause of "provided that" or "in the event that", which the tree puts under the word."""
    before = syntax.words[max(clause.start - 3, 0) : clause.start]
    return any(" ".join(before[k:]) in _BEFORE_CONDITIONS for k in range(len(before)))


def is_question(syntax: Syntax, node: Node) -> bool:
    if node.label in ("SQ", "SBARQ"):
        # A negative word inverts a statement too: "in no event shall we pay".
        around = syntax.words[max(node.start - 4, 0) : node.start + 2]
        return "?" in syntax.words[node.end - 1 :] or _NEGATIVE_OPENERS.isdisjoint(around)
    is_main = node.parent is not None and node.parent.label == "ROOT"
    has_tag = node.child(("S",)) and node.child(("SQ",))
    return is_main and syntax.words[node.end - 1].startswith("?") and not has_tag


def is_imperative(predication: Predication) -> bool:
    """Of a main clause."""
    verb = predication.first_verb
    is_bare = verb.label in ("VB", "TO") or (verb.word == "do" and verb is not predication.word)
    return is_bare and predication.subject is None
