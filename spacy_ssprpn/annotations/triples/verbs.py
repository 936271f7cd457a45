"""These rules give a verb one triple for its object, and one for each prepositional phrase."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..events.finding import Event, whole_word
from ..events.negation import NEGATIVE_WORDS
from ..events.roles import GUESSED_SCORE, Role
from ..events.stance import OPEN, UNLIKELY
from ..events.words import class_members
from ..phrases.heads import COPULAS
from ..phrases.syntax import CONJUNCTIONS, VERBS, Syntax, word_set
from .coordination import is_collective, members
from .parts import Part, Triple, phrase_at, short_subject, shortened

_NO_OBJECTS = frozenset({"ARGM-MOD", "ARGM-NEG", "ARGM-DIS", "ARGM-LVB", "ARGM-ADJ"})
# "there", and relative or question words that stand for nothing known
_EMPTY_TAGS = frozenset({"EX", "WDT", "WP", "WRB", "WP$"})
# After these, "of" gives an amount and not a relation.
_AMOUNTS = word_set(
    """number lot lots couple series variety range kind kinds type types sort part parts amount
    total majority rest half percent % hundreds thousands millions dozens group set pair"""
)
_PLACING = word_set("put place set lay base turn convert remind deprive rid keep bring compare")
_OFTEN_INTRANSITIVE = (
    *("break-45.1", "run-51.3.2", "roll-51.3.1", "escape-51.1", "appear-48.1.1", "die-42.4"),
    *("sound_emission-43.2", "nonverbal_expression-40.2", "manner_speaking-37.3"),
    *("entity_specific_cos-45.5", "calibratable_cos-45.6.1", "spatial_configuration-47.6"),
)
# A triple that adds a detail to another ranks below it.
_DETAIL, _MINOR = 0.45, 0.3
_MOST_COPIES = 64


class _Lead(NamedTuple):
    """A lead is a relation so far: its words, its verbs' events, and a factor of its score."""

    words: tuple[int, ...]
    events: tuple[int, ...] = ()
    weight: float = 1.0

    def plus(self, start: int, end: int, weight: float = 1.0) -> "_Lead":
        return _Lead((*self.words, *range(start, end)), self.events, self.weight * weight)


class VerbTriples:
    """This finds the triples of a sentence's verbs."""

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
            subject = _subject(syntax, event)
            if subject is None or event.predication.first_verb.label == "TO":
                continue
            facts = list(self._facts(index, _Lead(()), subject))
            scores = (role.score for role in event.roles if role.is_core)
            score = (1 + min(scores, default=GUESSED_SCORE)) / 2
            for part in self._subjects(event, subject, facts) if facts else ():
                for lead, object_ in facts:
                    if relation := self._relation(part, lead, object_):
                        yield Triple(part, relation, object_, score * lead.weight, lead.events)

    def _facts(self, index: int, outer: _Lead, subject: Role) -> Iterator[tuple[_Lead, Extent]]:
        """Yield each relation that goes on from `outer` with this event's verb, and its object."""
        syntax, event = self._syntax, self._events[index]
        group = [at for at in _verb_group(syntax, event) if at not in outer.words]
        leads = [_Lead((*outer.words, *group), (*outer.events, index), outer.weight)]
        cores, modifiers = _complements(syntax, event, subject, group, bool(outer.words))
        is_negated = any(self._events[each].negated for each in leads[0].events)
        # "Did not sell it to Bob" does not deny a sale, so only the whole of it is a fact.
        purposes = [each for each in modifiers if each.label == "S"]
        for phrase, following in zip(cores, [*cores[1:], *purposes[:1], None], strict=False):
            is_partial = following is not None and (
                is_negated
                or (following not in purposes and _completes(syntax, event, phrase, following))
            )
            for lead in () if is_partial else leads:
                yield from self._objects(lead, phrase, subject, is_negated)
            if phrase.label in ("S", "SBAR", "VP", "X"):
                return
            is_agent = syntax.words[phrase.start] == "by" and not is_partial
            if (phrase is cores[0] and not is_agent) or phrase.label != "PP" or is_partial:
                parts = members(syntax, phrase, is_negated)
                if len(parts) * len(leads) > 4 or is_collective(syntax, leads[0].words):
                    parts = [phrase]
                extents = [_short(syntax, part, is_negated) for part in parts]
                weight = 1.0 if is_partial else _DETAIL
                leads = [lead.plus(*extent, weight) for lead in leads for extent in extents]
            else:
                leads = [lead.plus(0, 0, _DETAIL) for lead in leads]
        phrases = [each for each in modifiers if each.label in ("PP", "S")]
        for phrase in phrases or ([] if cores else modifiers[:1]):
            for lead in leads:
                is_first = not cores and phrase is (phrases or modifiers)[0]
                lead = lead if is_first or cores else lead.plus(0, 0, _DETAIL)
                yield from self._objects(lead, phrase, subject, is_negated)

    def _objects(
        self, lead: _Lead, phrase: Node, subject: Role, is_negated: bool
    ) -> Iterator[tuple[_Lead, Extent]]:
        """Yield the short objects in a phrase, each with the relation that leads up to it."""
        syntax = self._syntax
        for part in self._members(lead, phrase, is_negated):
            if part.label == "NP":
                yield from self._nominal(lead, part, subject, is_negated)
            elif part.label in ("S", "VP"):
                yield from self._chained(lead, part, subject)
            elif part.label == "PP" and [each.label for each in part.children] == ["PP", "PP"]:
                first, second = part.children  # "from 1949 to 1952"
                yield from self._objects(lead, first, subject, is_negated)
                yield from self._objects(
                    lead.plus(*first.extent, _DETAIL), second, subject, is_negated
                )
            elif part.label in ("PP", "ADJP", "ADVP") and (inner := _governed(part)):
                yield from self._objects(
                    lead.plus(part.start, inner.start), inner, subject, is_negated
                )
            elif syntax.tags[(extent := syntax.trimmed(*part.extent))[1] - 1] not in ("IN", "TO"):
                yield lead, extent

    def _members(self, lead: _Lead, phrase: Node, is_negated: bool) -> list[Node]:
        parts = members(self._syntax, phrase, is_negated)
        return (
            [phrase]
            if parts[0] is not phrase and is_collective(self._syntax, lead.words)
            else parts
        )

    def _nominal(
        self, lead: _Lead, phrase: Node, subject: Role, is_negated: bool
    ) -> Iterator[tuple[_Lead, Extent]]:
        """Yield a noun phrase's core, and what its prepositional phrases add to that."""
        syntax = self._syntax
        (start, end), rest = shortened(syntax, phrase, is_negated)
        if syntax.tags[end - 1] in _EMPTY_TAGS:
            return
        noun = phrase.children[0] if phrase.children else phrase
        if is_negated or noun.label != "NP":
            yield lead, (start, end)
            return
        cores = [(start, end)]
        if noun.extent == (start, end):
            cores = [shortened(syntax, each)[0] for each in self._members(lead, noun, False)]
        yield from ((lead, core) for core in cores)
        is_amount = syntax.words[noun.end - 1] in _AMOUNTS or syntax.tags[noun.end - 1][:2] != "NN"
        for node in phrase.children[1:]:
            if node.label == "PP" and node.start < end and not is_amount and start > lead.words[0]:
                yield from self._objects(lead.plus(start, node.start, _MINOR), node, subject, False)
        is_attached = True
        for node in rest:
            if node.label == "PP" and syntax.words[node.start] in ("including", "such"):
                yield from self._objects(lead.plus(0, 0, _MINOR), node.children[-1], subject, False)
            elif is_attached := is_attached and node.label == "PP":
                for core in cores[:4]:
                    yield from self._objects(lead.plus(*core, _MINOR), node, subject, False)

    def _chained(self, lead: _Lead, clause: Node, subject: Role) -> Iterator[tuple[_Lead, Extent]]:
        """Yield the objects of an infinitive or gerund, so that "failed to buy" is one relation."""
        facts: list[tuple[_Lead, Extent]] = []
        for index in filter(
            lambda each: each is not None, map(self._by_verb.get, clause.positions)
        ):
            inner = self._events[index or 0].predication
            is_open = inner.first_verb.label in ("TO", "VBG", "VB") and not inner.is_alternative
            if inner.top.start == clause.start and is_open:
                own = (
                    inner.subject if inner.subject and inner.subject.start >= clause.start else None
                )
                if own is None and lead.words[-1] + 1 == clause.start:
                    self._absorbed.add(index or 0)
                facts += self._facts(index or 0, lead.plus(*own.extent) if own else lead, subject)
        labels = [each.label for each in clause.children]
        if labels in (["NP", "ADJP"], ["NP", "NP"], ["NP", "PP"]):  # "made him angry"
            first, second = clause.children
            facts += self._objects(lead.plus(*first.extent), second, subject, False)
        whole = self._syntax.trimmed(*clause.extent)
        yield from facts or ([] if self._syntax.tags[whole[1] - 1] == "TO" else [(lead, whole)])

    def _subjects(
        self, event: Event, subject: Role, facts: Sequence[tuple[_Lead, Extent]]
    ) -> list[Part]:
        """Return the subject, or each of its members if the facts hold of each."""
        syntax, (first, *rest) = self._syntax, subject.pieces
        if rest and syntax.words[first[1] - 1] == "of":
            return [(first, short_subject(syntax, phrase_at(syntax, rest[0])))]
        phrase = phrase_at(syntax, first)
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
            if is_one or is_pairing or is_shared or len(parts) * len(facts) > _MOST_COPIES:
                parts = [phrase]
        return [(short_subject(syntax, part),) for part in parts]

    def _identified(self, noun: Node) -> Node | None:
        """Return who a noun describes, as "a singer" does Ann in "Ann is a singer who acts"."""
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
        words, first = self._syntax.words, self._events[lead.events[0]]
        runs = _runs(lead.words)
        if not any(self._events[index].negated for index in lead.events):
            return runs
        extents = [each for each in (*subject, *runs, object_) if not isinstance(each, str)]
        if any(not NEGATIVE_WORDS.isdisjoint(words[start:end]) for start, end in extents):
            return runs
        if not first.negated or any(
            r.is_core
            and r.start > lead.words[0]
            and not NEGATIVE_WORDS.isdisjoint(words[slice(*r.pieces[0])])
            for r in first.roles
        ):
            return None  # "gave it to nobody" does not give it
        at = 1 if first.predication.auxiliaries or words[lead.words[0]] in COPULAS else 0
        return (*_runs(lead.words[:at]), "not", *_runs(lead.words[at:]))


def _subject(syntax: Syntax, event: Event) -> Role | None:
    """Return the role that is the verb's subject, if it names something."""
    cores, verb = [role for role in event.roles if role.is_core], event.predication.word.start
    if phrase := event.predication.subject:
        own = (role for role in cores if phrase.start <= role.start < phrase.end)
        subject: Role | None = next(own, Role("", (phrase.extent,), GUESSED_SCORE))
    else:
        earlier = [role for role in cores if role.start < verb]
        later = [role for role in cores if role.start >= event.predication.top.end]
        agents = [role for role in cores if role.label == "ARG0" and not event.passive]
        # In "insulin producing cells", the agent follows.
        earlier = agents if event.predication.word.label == "VBG" and agents else earlier
        subject = min(earlier or later or agents, key=lambda role: role.label, default=None)
    if subject is None or syntax.tags[subject.start] == "WP$":
        return None
    return None if syntax.tags[subject.pieces[0][1] - 1] in _EMPTY_TAGS else subject


def _verb_group(syntax: Syntax, event: Event) -> list[int]:
    """Return the verb with its auxiliaries, particles, negation and the adverbs among them."""
    predication, verb = event.predication, event.predication.word.start
    words = {*range(whole_word(syntax, verb), verb + 1), *event.frame.particles}
    words.update([auxiliary.start for auxiliary in predication.auxiliaries])
    if predication.periphrasis == "have to":
        words.update([at - 1 for at in words if syntax.tags[at] == "TO"])
    first = min(words)
    for node in predication.dependents:
        if node.label in ("RB", "ADVP", "PRT", "RP") and node.end - node.start <= 2:
            is_among = first <= node.end <= verb and syntax.tags[node.end] != ","
            is_negation = event.negated and syntax.words[node.start] in NEGATIVE_WORDS
            if is_among or is_negation or (node.label in ("PRT", "RP") and node.start == verb + 1):
                words.update(node.positions)
    return sorted(words)


def _complements(
    syntax: Syntax, event: Event, subject: Role, group: Sequence[int], is_inner: bool
) -> tuple[list[Node], list[Node]]:
    """Return the verb's other arguments and its modifiers. In each, those after it come first."""
    predication, verb = event.predication, event.predication.word.start
    taken = [subject.pieces[0]]
    cores: list[Node] = []
    modifiers: list[Node] = []
    if verb != event.frame.predicate:
        # After a light verb, the noun's whole phrase is the object.
        noun = event.frame.predicate
        cores += [n for n in predication.dependents if verb < n.start <= noun < n.end]
        taken += [n.extent for n in cores]
    links = {a.label[2:] for a in event.frame.arguments if a.label.startswith("R-ARGM")}
    condition = event.stance.condition or (0, 0)
    for role in event.roles:
        pieces = [each for each in role.pieces if role is not subject or each[0] > verb]
        for start, end in () if role.label in _NO_OBJECTS else pieces:
            is_taken = start in group or any(a <= start < b for a, b in (*taken, condition))
            # The place in "the town where she lives" has no preposition to join it to the verb.
            is_gap = role.is_core and end <= subject.start
            is_outside = start < verb and (role.label in links or (is_inner and not is_gap))
            if is_taken or is_outside or start <= verb < end or syntax.tags[end - 1] in _EMPTY_TAGS:
                continue
            phrase = phrase_at(syntax, (start, end))
            if role.is_core:
                cores.append(phrase)
            elif _can_be_object(syntax, phrase, role.label):
                modifiers.append(phrase)
    if cores and _has_no_share(syntax, event, cores[0]):
        return [], []
    taken += [piece for role in event.roles for piece in role.pieces]
    for node in predication.word.after():
        # What the frame lacks, such as the items of a list.
        if all(end <= node.start or node.end <= start for start, end in (*taken, condition)):
            if node.label in ("NP", "S") and not (cores or event.passive):
                cores.append(node)
            elif node.label in ("PP", "S") and _can_be_object(syntax, node, "ARGM-PRP"):
                modifiers.append(node)
    for phrases in cores, modifiers:
        phrases.sort(
            key=lambda node: (
                node.start < verb and node.label == "PP",
                node.start < verb and phrases is modifiers,
                node.start,
            )
        )
    return cores, modifiers


def _completes(syntax: Syntax, event: Event, first: Node, second: Node) -> bool:
    """Tell whether an object makes no fact without the next, as in "gave Bob a book"."""
    if first.label != "NP":
        return False
    if second.label != "PP":
        return second.label in ("NP", "ADJP", "S") and second.start >= first.end
    is_clause = second.children[-1].label == "S" and syntax.words[second.start] == "from"
    return is_clause or syntax.words[second.start] == "as" or event.lemma in _PLACING


def _can_be_object(syntax: Syntax, modifier: Node, label: str) -> bool:
    """Tell whether a modifier is a circumstance, and not a remark or a clause of its own."""
    if modifier.label == "S":
        return label in ("ARGM-PRP", "ARGM-PNC") and syntax.tags[modifier.start] == "TO"
    if modifier.label == "PP":
        first, second = (*syntax.words[modifier.start : modifier.start + 2], "")[:2]
        return first != "according" and second != "no"
    return modifier.label != "SBAR" and label != "ARGM-ADV"


def _has_no_share(syntax: Syntax, event: Event, object_: Node) -> bool:
    """Tell whether an object may be only the next verb's, as in "burst and flooded the town"."""
    verb = event.predication.word
    joins = (each.label in CONJUNCTIONS and each.start < object_.start for each in verb.after())
    return any(joins) and not event.passive and event.lemma in class_members(*_OFTEN_INTRANSITIVE)


def _governed(phrase: Node) -> Node | None:
    """Return the phrase that a preposition or an adjective introduces."""
    labels = ("NP", "PP", "S", "SBAR", "ADJP", "ADVP") if phrase.label == "PP" else ("PP", "S")
    if phrase.child(CONJUNCTIONS) or phrase.children[0].label == "PP":
        return None
    return next((n for n in phrase.children[1:] if n.label in labels), None)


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
