"""The frames that say something, with their voice, modal, negation and stance."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from ...structures.frames import Frame
from ..phrases.syntax import VERBS, Syntax
from .predication import Predication, is_auxiliary, is_negated, is_negative_phrase, is_passive
from .roles import Role, roles_of
from .stance import Stance, Stances
from .words import lemma

_AUXILIARY_SENSES = frozenset({"be.03", "have.01", "have.02", "do.01", "become.03"})
_LIGHT_VERB = "ARGM-LVB"
_PREFIXES = frozenset({"re", "co", "pre", "de", "un", "sub", "over", "under", "cross", "mis"})


@dataclass(slots=True)
class Event:
    """`parent` is an index into the sentence's events. A noun takes `predication` from its
    light verb, so that "did not make an offer" is negated.
    """

    frame: Frame
    roles: tuple[Role, ...]
    predication: Predication
    lemma: str
    passive: bool
    modal: str | None
    negated: bool
    stance: Stance
    parent: int | None = None


def find_events(syntax: Syntax, frames: Sequence[Frame]) -> list[Event]:
    """In text order."""
    stances = Stances(syntax, frames)
    events = [
        _event(syntax, stances, frame)
        for frame in sorted(frames, key=lambda frame: frame.predicate)
        if _says_something(syntax, frame)
    ]
    _link_parents(events)
    return events


def whole_word(syntax: Syntax, predicate: int) -> int:
    """Where a verb begins that the tokeniser has split, as in "re", "-", "elected"."""
    start = predicate
    while start > 1 and syntax.words[start - 1] == "-" and syntax.tags[predicate] in VERBS:
        first, last = syntax.leaves[start - 2], syntax.leaves[predicate]
        is_inside = first.parent is last.parent and first.label not in ("NN", "NNS", "NNP")
        if not (is_inside or first.word in _PREFIXES):
            break
        start -= 2
    return start


def _says_something(syntax: Syntax, frame: Frame) -> bool:
    if not frame.arguments or frame.roleset in _AUXILIARY_SENSES or frame.roleset.endswith(".LV"):
        return False
    return not is_auxiliary(syntax.leaves[frame.predicate])


def _event(syntax: Syntax, stances: Stances, frame: Frame) -> Event:
    at = frame.predicate
    roles = roles_of(syntax, frame)
    own = stances.predication(syntax.leaves[at])
    verb = next((role.start for role in roles if role.label == _LIGHT_VERB), at)
    predication = stances.predication(syntax.leaves[verb])
    agent_precedes = any(role.label == "ARG0" and role.start < at for role in roles)
    negated = is_negated(syntax, predication) or (verb != at and is_negated(syntax, own))
    return Event(
        frame,
        roles,
        predication,
        lemma="".join(syntax.words[whole_word(syntax, at) : at])
        + lemma(syntax.words[at], syntax.tags[at]),
        passive=is_passive(own, agent_precedes),
        modal=predication.modal,
        negated=negated or _has_negative_object(syntax, predication, roles),
        stance=stances.of(predication.word),
    )


def _has_negative_object(syntax: Syntax, predication: Predication, roles: Sequence[Role]) -> bool:
    """As in "spoke to nobody". Only the frame tells this from "sold it at no profit"."""
    cores = {role.start for role in roles if role.label in ("ARG0", "ARG1", "ARG2")}
    return any(
        is_negative_phrase(syntax, node.children[-1])
        for node in predication.dependents
        if node.label == "PP" and node.start in cores and node.children[-1].label == "NP"
    )


def _link_parents(events: Sequence[Event]) -> None:
    """The smallest argument that holds a predicate names its parent, unless that makes a cycle."""
    predicates = [event.frame.predicate for event in events]
    links = sorted(
        (end - start, abs(predicates[child] - at), child, parent)
        for parent, (at, event) in enumerate(zip(predicates, events, strict=True))
        for start, end, _, _ in event.frame.arguments
        for child in range(bisect_left(predicates, start), bisect_left(predicates, end))
    )
    for *_, child, parent in links:
        above: int | None = parent
        if events[child].parent is None:
            while above is not None and above != child:
                above = events[above].parent
            if above is None:
                events[child].parent = parent
