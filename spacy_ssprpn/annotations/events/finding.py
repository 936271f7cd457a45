"""Builds events from frames, the rules' findings and the model's factuality probability."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from ...structures.frames import Frame
from ...structures.trees import Extent
from ..phrases.syntax import VERBS, Syntax
from . import factuality
from .clauses import find_stance
from .doubts import GENERIC, LIKELY, OPEN, REPORTED, UNLIKELY, Stance
from .layouts import words_answered_no, words_listed_in_a_rule
from .negation import is_negative_phrase
from .predication import Predication, is_auxiliary, is_passive
from .roles import Role, roles_of, with_shared_roles
from .stance import Stances
from .words import lemma

_AUXILIARY_SENSES = frozenset({"be.03", "have.01", "have.02", "do.01", "become.03"})
_PREFIXES = frozenset({"re", "co", "pre", "de", "un", "sub", "over", "under", "cross", "mis"})
_MAIN_ROLES = ("ARG0", "ARG1", "ARG2")
# Fewer quoted words than this are a name or a term, unless they make a clause.
_SHORTEST_QUOTATION = 4


@dataclass(slots=True)
class Event:
    """Holds a content word's frame with its roles, voice, negation and factuality.

    A noun takes its `predication` from its light verb, so that "did not make an offer" is negated.
    `doubts` are those of `stance` after the model has settled the rules' guesses.
    """

    frame: Frame
    roles: list[Role]
    predication: Predication
    lemma: str
    passive: bool
    negated: bool
    stance: Stance
    doubts: int
    factuality: float | None
    is_quoted: bool = False

    @property
    def asserted(self) -> bool:
        return not self.doubts & ~(LIKELY | GENERIC)

    @property
    def is_doubted(self) -> bool:
        """Tell whether the model denies an event that has neither a negation nor a modal."""
        is_plain = not (self.negated or self.predication.modal)
        return is_plain and not factuality.is_believed(self.doubts, self.factuality)

    @property
    def factual(self) -> bool:
        return self.asserted and not (self.negated or self.predication.modal or self.is_doubted)


def find_events(
    syntax: Syntax,
    frames: Sequence[Frame],
    quoted: Sequence[Extent] = (),
    item_start: int = 0,
    following: Sequence[str] = (),
) -> list[Event]:
    """Return the events of a sentence in text order.

    `quoted` are its quotations. If it is a list item joined to the list's introduction, the item
    begins at `item_start`. If it ends in a colon, `following` has the words of the next sentence.
    """
    stances, answered_no = (
        Stances(syntax, frames, find_stance),
        words_answered_no(syntax, following),
    )
    cases, events = words_listed_in_a_rule(syntax), []
    for frame in sorted(frames, key=lambda frame: frame.predicate):
        word = syntax.leaves[frame.predicate]
        if _says_something(syntax, frame, item_start):
            light = (a.start for a in frame.arguments if a.label == "ARGM-LVB")
            predication = stances.predications[syntax.leaves[next(light, word.start)]]
            stance = stances.of(predication.word)
            if is_quoted := bool(quoted) and _is_quoted(predication, quoted):
                stance = stance.plus(REPORTED)
            if word.start in answered_no or (word.start in cases and not predication.modal):
                stance = stance.plus(OPEN)
            if item_start and stance.doubts & UNLIKELY:
                stance = stance.plus(OPEN)  # the model has not seen the list's introduction
            events.append(_event(syntax, stances, frame, predication, stance))
            events[-1].is_quoted = is_quoted
    return events


def whole_word(syntax: Syntax, predicate: int) -> int:
    """Return the first position of a verb that was split at hyphens: "re", "-", "elected"."""
    start = predicate
    while start > 1 and syntax.words[start - 1] == "-" and syntax.tags[predicate] in VERBS:
        first, last = syntax.leaves[start - 2], syntax.leaves[predicate]
        is_inside = first.parent is last.parent and first.label not in ("NN", "NNS", "NNP")
        if not (is_inside or first.word in _PREFIXES):
            break
        start -= 2
    return start


def find_parents(events: Sequence[Event]) -> list[int | None]:
    """Return for each event the one whose smallest argument holds it, unless that makes a cycle."""
    predicates = [event.frame.predicate for event in events]
    links = sorted(
        (end - start, abs(predicates[child] - at), child, parent)
        for parent, (at, event) in enumerate(zip(predicates, events, strict=True))
        for start, end, _, _ in event.frame.arguments
        for child in range(bisect_left(predicates, start), bisect_left(predicates, end))
    )
    parents: list[int | None] = [None] * len(events)
    for *_, child, parent in links:
        above: int | None = parent
        if parents[child] is None:
            while above is not None and above != child:
                above = parents[above]
            if above is None:
                parents[child] = parent
    return parents


def _says_something(syntax: Syntax, frame: Frame, item_start: int) -> bool:
    """Tell whether a frame is an event: no auxiliary, and with roles or in a list item."""
    word = syntax.leaves[frame.predicate]
    if not (frame.arguments or (0 < item_start <= word.start and word.label == "VB")):
        return False
    is_empty = frame.roleset in _AUXILIARY_SENSES or frame.roleset.endswith(".LV")
    is_preposition = word.label == "VBG" and word.parent is not None and word.parent.label == "PP"
    return not (is_empty or is_preposition or is_auxiliary(word))


def _is_quoted(predication: Predication, quoted: Sequence[Extent]) -> bool:
    at, subject = predication.word.start, predication.subject
    return any(
        end - start >= _SHORTEST_QUOTATION or (subject and start <= subject.start < end)
        for start, end in quoted
        if start <= at < end
    )


def _event(
    syntax: Syntax, stances: Stances, frame: Frame, predication: Predication, stance: Stance
) -> Event:
    at, verb = frame.predicate, predication.word
    word, roles = syntax.leaves[at], roles_of(syntax, frame)
    agent_precedes = any(role.label == "ARG0" and role.start < at for role in roles)
    passive = is_passive(stances.predications[word], agent_precedes)
    negated = stances.is_negated(verb) or (verb is not word and stances.is_negated(word))
    negated = negated or _has_negative_object(syntax, predication, roles)
    roles = with_shared_roles(syntax, stances, frame, roles, predication, passive)
    doubts, probability, modal = stance.doubts, frame.factuality, predication.modal
    if probability is not None:
        probability = factuality.weighed(
            probability, doubts, negated, modal is not None, predication.is_clausal
        )
        if not (negated or modal):
            doubts = factuality.settled(doubts, probability, predication.is_clausal)
    name = "".join(syntax.words[whole_word(syntax, at) : at]) + lemma(word.word, word.label)
    return Event(frame, roles, predication, name, passive, negated, stance, doubts, probability)


def _has_negative_object(syntax: Syntax, predication: Predication, roles: Sequence[Role]) -> bool:
    """Tell whether a PP argument negates: "spoke to nobody", not "sold it at no profit"."""
    return any(
        node.label == "PP"
        and node.children[-1].label == "NP"
        and is_negative_phrase(syntax, node.children[-1])
        and any(role.start == node.start and role.label in _MAIN_ROLES for role in roles)
        for node in predication.dependents
    )
