"""These rules read the modifiers that cast doubt on a clause: hearsay, hedges and conditions."""

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.heads import head_of
from ..phrases.syntax import CLAUSES, FINITE, Syntax, word_set
from .attitudes import Attitude, attitude
from .conditions import is_condition
from .doubts import CONDITIONAL, OPEN, REPORTED, Stance
from .governors import governor_of
from .predication import Predication
from .stance import Stances
from .words import lemma

_HEARSAY = word_set("allegedly reportedly supposedly purportedly apparently")
_HEDGES = word_set("perhaps maybe possibly probably hopefully almost nearly either")
# "According to" these, a thing is done and not said.
_STANDARDS = word_set(
    """schedule plan rule law custom instruction specification procedure protocol need size age
    type term order wish taste standard method principle recipe guideline regulation criterion
    agreement contract request policy"""
)
_VIEWS = word_set("view opinion version telling words estimation")


def modified(stances: Stances, stance: Stance, modifier: Node, predication: Predication) -> Stance:
    """Apply a dependent that is a condition, a hedge, hearsay, or an aside like "he said"."""
    syntax, first = stances.syntax, stances.syntax.words[modifier.start]
    if modifier.label == "NP" or modifier.label == "VP":
        return stance
    if first in _HEARSAY:
        return stance.plus(REPORTED)
    if first in _HEDGES and modifier.start + 1 == modifier.end <= predication.word.start:
        return stance.plus(OPEN)
    if modifier.word:
        return stance
    if is_condition(syntax, modifier):
        return stance.plus(CONDITIONAL)._replace(condition=syntax.trimmed(*modifier.extent))
    if source := _cited(syntax, modifier, predication.word):
        return stance.plus(REPORTED)._replace(source=source)
    aside: Node | None = modifier
    while aside and aside.label == "PRN":
        aside = aside.child(("PRN", *CLAUSES))
    verb = aside and aside.label in CLAUSES and governor_of(stances.syntax, aside)
    # "Prices, he said, will rise", where "said" has no complement of its own.
    if not verb or verb.label not in FINITE or attitude(verb) is not Attitude.REPORTS:
        return stance
    if verb is predication.word or any(each.label in ("S", "SBAR") for each in verb.after()):
        return stance
    return stance.plus(REPORTED)._replace(source=stances.speaker(verb))


def _cited(syntax: Syntax, modifier: Node, predicate: Node) -> Extent | None:
    """Return whom a phrase cites: "according to Ann", "per the report" or "in Ann's view"."""
    (start, end), first = modifier.extent, syntax.words[modifier.start]
    is_apart = start < predicate.start or syntax.tags[start - 1] == ","
    if first == "in" and is_apart and syntax.words[end - 1] in _VIEWS:
        if syntax.tags[end - 2] == "POS":
            return start + 1, end - 2
        return (start + 1, end - 1) if syntax.words[end - 2] in ("his", "her", "their") else None
    is_per = first == "per" and is_apart and syntax.tags[start + 1 : start + 2] != ("NN",)
    source = start + (1 if is_per else 2)
    if not (is_per or first == "according") or source >= end:
        return None
    head = syntax.leaves[head_of(syntax, modifier)]
    is_standard = lemma(head.word, head.label) in _STANDARDS and (is_per or not is_apart)
    return None if is_standard else syntax.trimmed(source, end)
