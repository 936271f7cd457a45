"""Finds a predicate's stance (the doubts that it happened) from its clause's place in the tree."""

from ...structures.nodes import Node
from ..phrases.syntax import CLAUSES, FINITE
from .conditions import is_condition
from .doubts import CONDITIONAL, LIKELY, OPEN, UNLIKELY, Stance
from .governors import TRANSPARENT
from .hearsay import modified
from .moods import asks_for_reason, is_imperative, is_question
from .noun_phrases import noun_stance
from .predication import OR, Predication
from .stance import Stances
from .subordination import attached_stance


def find_stance(stances: Stances, word: Node) -> Stance:
    """Return the stance of a verb, noun or adjective. `stances` has those of its governors."""
    predication = stances.predications[word]
    return (
        _of_clause(stances, predication) if predication.is_clausal else noun_stance(stances, word)
    )


def _of_clause(stances: Stances, predication: Predication) -> Stance:
    """Return a clause's stance from its modifiers and its attachment above any coordination."""
    syntax, node = stances.syntax, predication.top
    modifiers, is_alternative = predication.dependents, predication.is_alternative
    while parent := node.parent:
        if is_condition(syntax, node) or is_question(syntax, node, predication):
            return Stance(UNLIKELY) if asks_for_reason(syntax, node, predication) else Stance(OPEN)
        if parent.label == "PRN" and predication.first_verb.label in FINITE:
            stance = Stance()
            break
        joins = parent.label in CLAUSES and not parent.child(("VP",))
        if not (joins or parent.label in TRANSPARENT):
            stance = attached_stance(stances, predication, node, parent)
            break
        if joins:
            modifiers = [*modifiers, *node.before()]
            is_alternative |= any(each.word in OR for each in parent.children[1:-1])
        elif parent.label == "FRAG":
            modifiers = [*modifiers, *(each for each in node.before() if each.label == "NP")]
        node = parent
    else:
        stance = _of_main_clause(stances, predication)
    if is_alternative and not (predication.modal or stances.is_negated(predication.word)):
        stance = stance.plus(OPEN)
    for modifier in modifiers:
        stance = modified(stances, stance, modifier, predication)
    return stance


def _of_main_clause(stances: Stances, predication: Predication) -> Stance:
    if is_imperative(predication):
        return Stance(OPEN)
    if stances.loose_condition:
        return Stance(CONDITIONAL, None, stances.syntax.trimmed(*stances.loose_condition.extent))
    is_whole = predication.subject and predication.first_verb.label in FINITE
    return Stance() if is_whole else Stance(LIKELY)
