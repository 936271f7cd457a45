"""These rules read the modifiers that cast doubt on a clause: hearsay, hedges and conditions."""

from ...structures.lexicon.places import COUNTRIES, STATES
from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.heads import head_of
from ..phrases.syntax import CLAUSES, FINITE, Syntax, word_set
from .attitudes import Attitude, attitude
from .conditions import is_condition
from .doubts import CONDITIONAL, OPEN, REPORTED, Stance
from .governors import governor_of
from .predication import HAVE, Predication
from .stance import Stances
from .words import is_common_noun, lemma

_HEARSAY = word_set("allegedly reportedly supposedly purportedly apparently")
_HEDGES = word_set("perhaps maybe possibly probably hopefully almost nearly either")
# "According to" these, a thing is done and not said.
_STANDARDS = word_set(
    """schedule plan rule law custom instruction specification procedure protocol need size age
    type term order wish taste standard method principle recipe guideline regulation criterion
    agreement contract request policy"""
)
_VIEWS = word_set("view opinion version telling words estimation")
# Before the colon of a headline, these name who says it.
_SOURCES = word_set(
    """police official minister president governor mayor senator judge prosecutor lawyer doctor
    expert analyst scientist researcher witness spokesman spokeswoman source government army union
    report study poll survey lawsuit"""
)
_FIRST_PERSON = word_set("i we")
_PLACES = COUNTRIES | STATES
_WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")


def modified(stances: Stances, stance: Stance, modifier: Node, predication: Predication) -> Stance:
    """Return the stance with any doubt from a condition, hedge, hearsay or aside ("he said")."""
    syntax, first = stances.syntax, stances.syntax.words[modifier.start]
    if modifier.label == "NP" and syntax.words[modifier.end : modifier.end + 1] == [":"]:
        return _after_heading(syntax, stance, modifier, predication)
    if modifier.label == "NP" or modifier.label == "VP":
        return stance
    if first in _HEARSAY:
        return stance.plus(REPORTED)
    if first in _HEDGES and modifier.start + 1 == modifier.end <= predication.word.start:
        return stance.plus(OPEN)
    if modifier.word:
        return stance
    # "He was suspended pending an inquiry" tells of something that is done already.
    if is_condition(syntax, modifier) and not (first == "pending" and _is_done(predication)):
        return stance.plus(CONDITIONAL)._replace(condition=syntax.trimmed(*modifier.extent))
    if source := _cited(syntax, modifier, predication.word):
        return stance.plus(REPORTED)._replace(source=source)
    verb = _reporting_verb(syntax, modifier)
    if verb is None or verb is predication.word:
        return stance
    return stance.plus(REPORTED)._replace(source=stances.speaker(verb))


def _is_done(predication: Predication) -> bool:
    return predication.first_verb.label == "VBD" or predication.first_verb.word in HAVE


def _reporting_verb(syntax: Syntax, modifier: Node) -> Node | None:
    """Return the verb of an aside that names a speaker: "he said" or "as she put it"."""
    is_as = syntax.words[modifier.start] == "as"
    aside: Node | None = modifier
    while aside and (aside.label == "PRN" or (aside.label == "SBAR" and is_as)):
        aside = aside.child(("PRN", *CLAUSES))
    verb = aside and aside.label in CLAUSES and governor_of(syntax, aside)
    if not verb or verb.label not in FINITE:
        return None
    if is_as and syntax.words[modifier.start + 1] in _FIRST_PERSON:
        return None  # "As I said" is the writer's own word.
    if syntax.words[verb.start : modifier.end] in (["put", "it"], ["puts", "it"]):
        return verb
    # In "Prices, he said, will rise", the verb has no complement of its own.
    complements = ("S", "SBAR", "NP") if is_as else ("S", "SBAR")
    has_complement = any(each.label in complements for each in verb.after())
    return verb if attitude(verb) is Attitude.REPORTS and not has_complement else None


def _after_heading(
    syntax: Syntax, stance: Stance, heading: Node, predication: Predication
) -> Stance:
    """Mark the stance as reported after a speaker ("Police:"), but not a label ("Note:")."""
    subject, last = predication.subject, syntax.leaves[heading.end - 1]
    if heading.start or subject is None or subject.start < heading.end:
        return stance
    if lemma(last.word, "NNS") in _SOURCES:
        return stance.plus(REPORTED)._replace(source=heading.extent)
    if last.label != "NNP" or last.word in _WEEKDAYS or syntax.text(heading) in _PLACES:
        return stance
    if syntax.text(subject) in _FIRST_PERSON:
        return stance.plus(REPORTED)._replace(source=heading.extent)
    # Another name may be a speaker or a topic, so the event is no fact and has no source.
    return stance if is_common_noun(last.word) else stance.plus(REPORTED)


def _cited(syntax: Syntax, modifier: Node, predicate: Node) -> Extent | None:
    """Return whom a phrase cites: "according to Ann", "per the report" or "in Ann's view"."""
    (start, end), first = modifier.extent, syntax.words[modifier.start]
    is_apart = start < predicate.start or syntax.tags[start - 1] == ","
    if (
        is_apart
        and syntax.words[start : start + 4] == ["in", "the", "words", "of"]
        and start + 4 < end
    ):
        return start + 4, end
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
