"""These rules give a verb one triple for its object, and one for each prepositional phrase."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..events.doubts import OPEN, UNLIKELY
from ..events.finding import Event
from ..events.negation import NEGATIVE_WORDS
from ..events.predication import NOT
from ..events.roles import GUESSED_SCORE, Role
from ..phrases.heads import COPULAS
from ..phrases.syntax import CONJUNCTIONS, VERBS, Syntax, word_set
from .clauses import EMPTY_TAGS, complements, completes, subject_of, verb_group
from .coordination import is_collective, is_joint, may_be_title, members
from .parts import Part, Triple, phrase_at, short_subject, shortened

# After these, "of" gives an amount and not a relation.
_AMOUNTS = word_set(
    """number lot lots couple series variety range kind kinds type types sort part parts amount
    total majority rest half percent % hundreds thousands millions dozens group set pair"""
)
# These nouns are parts of complex prepositions: "in exchange for", "on behalf of".
_IN_PREPOSITIONS = word_set(
    "exchange addition response front favor favour behalf charge connection relation terms spite"
)
_OF_WORKS = word_set("read watch write direct publish perform stage sing translate play title")
# A triple that adds a detail to another ranks below it.
_DETAIL, _MINOR = 0.45, 0.3
_MOST_COPIES, _MOST_LEADS = 64, 4


class _Lead(NamedTuple):
    """Holds a relation under construction, with its verbs' events and a weight for its score."""

    subject: Role
    words: tuple[int, ...] = ()
    events: tuple[int, ...] = ()
    is_negated: bool = False
    weight: float = 1.0

    def plus(self, start: int, end: int, weight: float = 1.0) -> "_Lead":
        """Return the relation extended by these words."""
        words = (*self.words, *range(start, end))
        return _Lead(self.subject, words, self.events, self.is_negated, self.weight * weight)


_Facts = Iterator[tuple[_Lead, Extent]]


class VerbTriples:
    """Finds the triples of a sentence's verbs."""

    def __init__(self, syntax: Syntax, events: Sequence[Event]) -> None:
        self._syntax, self._events = syntax, events
        self._by_verb = {
            event.predication.word.start: index
            for index, event in enumerate(events)
            if event.predication.word.label in VERBS and event.predication.is_clausal
        }
        self._absorbed: set[int] = set()

    def __iter__(self) -> Iterator[Triple]:
        syntax = self._syntax
        for index in self._by_verb.values():
            event = self._events[index]
            if event.doubts & (OPEN | UNLIKELY) or index in self._absorbed:
                continue
            if _is_mistaken_name(syntax, event.predication.word):
                continue
            subject = subject_of(syntax, event)
            if subject is None or event.predication.first_verb.label == "TO":
                continue
            facts = [
                (lead, _without_list_marks(syntax, object_))
                for lead, object_ in self._facts(index, _Lead(subject))
                if not _breaks_off(syntax, object_)
            ]
            scores = (role.score for role in event.roles if role.is_core)
            score = (1 + min(scores, default=GUESSED_SCORE)) / 2
            for part in self._subjects(event, subject, facts) if facts else ():
                for lead, object_ in facts:
                    if relation := self._relation(part, lead, object_):
                        yield Triple(part, relation, object_, score * lead.weight, lead.events)

    def _facts(self, index: int, outer: _Lead) -> _Facts:
        """Yield each relation that extends `outer` with this event's verb, and its object."""
        syntax, event, subject = self._syntax, self._events[index], outer.subject
        group = [at for at in verb_group(syntax, event) if at not in outer.words]
        words, is_negated = (*outer.words, *group), outer.is_negated or event.negated
        leads = [_Lead(subject, words, (*outer.events, index), is_negated, outer.weight)]
        cores, modifiers = complements(syntax, event, subject, group, bool(outer.words))
        purposes = [each for each in modifiers if each.label == "S"]
        for phrase, following in zip(cores, [*cores[1:], *purposes[:1], None], strict=False):
            # "Did not sell it to Bob" does not deny a sale, so only the whole of it is a fact.
            is_partial = following is not None and (
                is_negated or (following in cores and completes(syntax, event, phrase, following))
            )
            for lead in () if is_partial else leads:
                yield from self._objects(lead, phrase)
            if phrase.label in ("S", "SBAR", "VP", "X"):
                return
            # Later relations take in the object, and the first phrase unless it is the agent.
            extents = [(0, 0)]
            is_first = phrase is cores[0] and syntax.words[phrase.start] != "by"
            if is_first or is_partial or phrase.label != "PP":
                parts = self._members(leads[0], phrase)
                parts = parts if len(parts) * len(leads) <= _MOST_LEADS else [phrase]
                extents = [_short(syntax, part, is_negated) for part in parts]
            weight = 1.0 if is_partial else _DETAIL
            leads = [lead.plus(*extent, weight) for lead in leads for extent in extents]
        phrases = [each for each in modifiers if each.label in ("PP", "S")]
        for place, phrase in enumerate(phrases or ([] if cores else modifiers[:1])):
            for lead in leads:
                weight = _DETAIL if place and not cores else 1.0
                yield from self._objects(lead.plus(0, 0, weight), phrase)

    def _objects(self, lead: _Lead, phrase: Node) -> _Facts:
        """Yield the short objects in a phrase, each with the relation that leads up to it."""
        syntax = self._syntax
        for part in self._members(lead, phrase):
            if part.label == "NP":
                yield from self._nominal(lead, part)
            elif part.label in ("S", "VP"):
                yield from self._chained(lead, part)
            elif part.label == "PP" and [each.label for each in part.children] == ["PP", "PP"]:
                first, second = part.children  # "from 1949 to 1952"
                yield from self._objects(lead, first)
                yield from self._objects(lead.plus(*first.extent, _DETAIL), second)
            elif part.label in ("PP", "ADJP", "ADVP") and (inner := _governed(part)):
                yield from self._objects(lead.plus(part.start, inner.start), inner)
            elif syntax.tags[(extent := syntax.trimmed(*part.extent))[1] - 1] not in ("IN", "TO"):
                yield lead, extent

    def _members(self, lead: _Lead, phrase: Node) -> list[Node]:
        """Return the members of a list that the relation holds of singly, or else the phrase."""
        parts = members(self._syntax, phrase, lead.is_negated)
        if parts[0] is phrase or is_collective(self._syntax, lead.words):
            return [phrase]
        is_title = self._events[lead.events[-1]].lemma in _OF_WORKS
        return [phrase] if is_title and may_be_title(self._syntax, phrase) else parts

    def _nominal(self, lead: _Lead, phrase: Node) -> _Facts:
        """Yield a noun phrase's core, and what its prepositional phrases add to that."""
        syntax = self._syntax
        (start, end), rest = shortened(syntax, phrase, lead.is_negated)
        if syntax.tags[end - 1] in EMPTY_TAGS:
            return
        noun = phrase.children[0] if phrase.children else phrase
        if lead.is_negated or noun.label != "NP" or lead.weight < _DETAIL * _MINOR:
            yield lead, (start, end)
            return
        cores = [(start, end)]
        if noun.extent == (start, end):
            cores = [shortened(syntax, each)[0] for each in self._members(lead, noun)]
        if syntax.text(noun) not in _IN_PREPOSITIONS:
            yield from ((lead, core) for core in cores)
        is_amount = syntax.words[noun.end - 1] in _AMOUNTS or syntax.tags[noun.end - 1][:2] != "NN"
        for node in phrase.children[1:]:
            if node.label == "PP" and node.start < end and not is_amount and start > lead.words[0]:
                yield from self._objects(lead.plus(start, node.start, _MINOR), node)
        is_attached = True
        for node in rest:
            if node.label == "PP" and syntax.words[node.start] in ("including", "such"):
                yield from self._objects(lead.plus(0, 0, _MINOR), node.children[-1])
            elif is_attached := is_attached and node.label == "PP":
                for core in cores[:_MOST_LEADS]:
                    yield from self._objects(lead.plus(*core, _MINOR), node)

    def _chained(self, lead: _Lead, clause: Node) -> _Facts:
        """Yield the objects of an infinitive or gerund, so that "failed to buy" is one relation."""
        facts: list[tuple[_Lead, Extent]] = []
        for index in [self._by_verb[at] for at in clause.positions if at in self._by_verb]:
            inner = self._events[index].predication
            is_open = inner.first_verb.label in ("TO", "VBG", "VB") and not inner.is_alternative
            if inner.top.start != clause.start or not is_open:
                continue
            own = inner.subject if inner.subject and inner.subject.start >= clause.start else None
            if own is None and lead.words[-1] + 1 == clause.start:
                self._absorbed.add(index)
            facts += self._facts(index, lead.plus(*own.extent) if own else lead)
        labels = [each.label for each in clause.children]
        if labels in (["NP", "ADJP"], ["NP", "NP"], ["NP", "PP"]):  # "made him angry"
            first, second = clause.children
            facts += self._objects(lead.plus(*first.extent), second)
        whole = self._syntax.trimmed(*clause.extent)
        yield from facts or ([] if self._syntax.tags[whole[1] - 1] == "TO" else [(lead, whole)])

    def _subjects(
        self, event: Event, subject: Role, facts: Sequence[tuple[_Lead, Extent]]
    ) -> list[Part]:
        """Return the subject, or each of its members if the facts hold of each."""
        syntax, (*amount, group) = self._syntax, subject.pieces
        if amount and syntax.words[amount[-1][1] - 1] == "of":
            return [(*amount, short_subject(syntax, phrase_at(syntax, group)))]
        phrase = phrase_at(syntax, subject.pieces[0])
        if phrase.label == "PP" and syntax.words[phrase.start] == "by":
            phrase = phrase.children[-1]
        phrase = self._identified(phrase) or phrase
        parts = members(syntax, phrase)
        if len(parts) > 1:
            lead, (start, end) = facts[0]
            verb = event.predication.first_verb
            # A singular verb shows one name, and "A and B are C and D" does not say which is which.
            is_one = verb.label == "VBZ" or verb.word == "was"
            is_pairing = event.lemma == "be" and len(facts) > 1 and facts[1][0] == lead
            is_shared = is_collective(syntax, [*lead.words, start, end - 1], is_subject=True)
            # "Salt and water make brine", but "Ann and Bob make wine".
            is_shared |= {"NN", "JJ", "CC", ","}.issuperset(syntax.tags[phrase.start : phrase.end])
            is_shared |= any(
                is_joint(syntax, phrase, each.words, object_) for each, object_ in facts
            )
            if is_one or is_pairing or is_shared or len(parts) * len(facts) > _MOST_COPIES:
                parts = [phrase]
        return [(short_subject(syntax, part),) for part in parts]

    def _identified(self, noun: Node) -> Node | None:
        """Return who a predicate noun describes: Ann for "a singer" in "Ann is a singer"."""
        index = self._by_verb.get(noun.start - 1)
        if index is None or self._events[index].lemma != "be" or not self._events[index].factual:
            return None
        subject = self._events[index].predication.subject
        is_named = subject and self._syntax.words[subject.start] not in (
            "there",
            "it",
            "this",
            "that",
        )
        return subject if is_named and self._syntax.words[noun.start] in ("a", "an") else None

    def _relation(self, subject: Part, lead: _Lead, object_: Extent) -> Part | None:
        """Return the relation as runs of words, with a "not" if its negation lies elsewhere."""
        words = [at for at in lead.words if self._syntax.words[at] != ":"]
        runs, first = _runs(words), self._events[lead.events[0]]
        if not lead.is_negated or self._has_negation([*subject, *runs, object_]):
            return runs
        later = [role.pieces[0] for role in first.roles if role.start > lead.words[0]]
        if not first.negated or self._has_negation(later):
            return None  # "gave it to nobody" does not give it
        at = bool(first.predication.auxiliaries or self._syntax.words[lead.words[0]] in COPULAS)
        return (*_runs(lead.words[:at]), "not", *_runs(lead.words[at:]))

    def _has_negation(self, extents: Sequence[Extent | str]) -> bool:
        runs = (self._syntax.words[slice(*each)] for each in extents if not isinstance(each, str))
        return not all(map(NEGATIVE_WORDS.isdisjoint, runs))


def _governed(phrase: Node) -> Node | None:
    """Return the phrase that a preposition or an adjective introduces."""
    labels = ("NP", "PP", "S", "SBAR", "ADJP", "ADVP") if phrase.label == "PP" else ("PP", "S")
    if phrase.child(CONJUNCTIONS) or phrase.children[0].label == "PP":
        return None
    return next((n for n in phrase.children[1:] if n.label in labels), None)


def _is_mistaken_name(syntax: Syntax, verb: Node) -> bool:
    """Tell whether a verb is the subject of a verbless clause: "won gold and Park the silver"."""
    at = verb.start
    is_capital = at > 1 and syntax.cased[at].istitle() and syntax.cased[at - 2].islower()
    return is_capital and syntax.words[at - 1] == "and"


def _breaks_off(syntax: Syntax, extent: Extent) -> bool:
    """Tell whether an object is cut short by the colon before a list: "that it has not:"."""
    last, *following = syntax.words[extent[1] - 1 : extent[1] + 1]
    is_open = last in NOT or syntax.tags[extent[1] - 1] in ("IN", "MD", "WDT", "WRB")
    return is_open and following == [":"]


def _without_list_marks(syntax: Syntax, extent: Extent) -> Extent:
    """Return an object without the marker before a list's item and the "; or" after it."""
    start, end = extent
    marker = syntax.leaves[start].parent
    if (
        marker
        and marker.label == "LST"
        and marker.end < end
        and "LS" not in syntax.tags[marker.end : end]
    ):
        start = marker.end
    if syntax.tags[end - 1] == "CC" and end - start > 1:
        end -= 1
    return extent if (start, end) == extent else syntax.trimmed(start, end)


def _short(syntax: Syntax, phrase: Node, is_negated: bool) -> Extent:
    """Return an argument as it stands inside a relation."""
    inner = phrase.children[-1] if phrase.label == "PP" else phrase
    return phrase.start, shortened(syntax, inner, is_negated)[0][1]


def _runs(words: Sequence[int]) -> tuple[Extent, ...]:
    runs: list[Extent] = []
    for at in words:
        if runs and runs[-1][1] == at:
            runs[-1] = runs[-1][0], at + 1
        else:
            runs.append((at, at + 1))
    return tuple(runs)
