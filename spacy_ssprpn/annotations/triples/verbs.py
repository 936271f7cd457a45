"""A triple for each verb's event that the sentence asserts or reports."""

from collections.abc import Iterator, Mapping, Sequence

from ...structures.trees import Extent
from ..events.finding import Event, whole_word
from ..events.roles import Role
from ..events.stance import Stance
from ..phrases.syntax import VERBS, Syntax
from .parts import Triple, copula_for, without_asides

_NOT_IN_OBJECT = frozenset({"ARGM-MOD", "ARGM-NEG", "ARGM-DIS", "ARGM-LVB"})
_NEGATIONS = frozenset({"not", "n't", "never", "no", "neither", "nor", "cannot", "nobody"})
_NEGATIONS |= {"none", "nothing", "nowhere"}
# "there", and relative or question words that stand for nothing known
_EMPTY_TAGS = frozenset({"EX", "WDT", "WP", "WRB"})
_LONGEST_ADVERBIAL = 3
_SCORE_WITHOUT_ROLES = 0.5


def verb_triples(syntax: Syntax, events: Sequence[Event]) -> Iterator[Triple]:
    by_verb = {
        event.predication.word.start: event
        for event in events
        if event.predication.word.label in VERBS and event.predication.is_clausal
    }
    absorbed: set[int] = set()
    for index, event in enumerate(events):
        verb = event.predication.word.start
        if by_verb.get(verb) is not event or event.stance is Stance.OPEN or verb in absorbed:
            continue
        subject = _subject(event)
        if subject is None or syntax.tags[subject.pieces[0][1] - 1] in _EMPTY_TAGS:
            continue
        words = _verb_group(syntax, event)
        objects = _objects(syntax, event, subject, words)
        # "failed to buy the mill" is one relation, so that nothing says that it was bought.
        while objects and (inner := _chained(syntax, by_verb, words[-1], objects[0])):
            inner_words = _verb_group(syntax, inner)
            inside = [
                piece
                for piece in _objects(syntax, inner, subject, inner_words)
                if inner_words[0] < piece[0] < objects[0][1]
            ]
            if not inside:
                break
            absorbed.add(inner.predication.word.start)
            words += [at for at in inner_words if at > words[-1]]
            objects[:1] = inside
        if objects:
            cores = [role.score for role in event.roles if role.is_core]
            whole = without_asides(syntax, subject.pieces[0])
            relation, rest = _relation(syntax, event, whole, words, objects)
            score = min(cores, default=_SCORE_WITHOUT_ROLES)
            yield Triple((whole,), relation, rest, score, event.stance is Stance.ASSERTED, index)


def _subject(event: Event) -> Role | None:
    cores = [role for role in event.roles if role.is_core]
    if phrase := event.predication.subject:
        own = (role for role in cores if phrase.start <= role.start < phrase.end)
        return next(own, Role("", (phrase.extent,), _SCORE_WITHOUT_ROLES))
    earlier = [role for role in cores if role.start < event.predication.word.start]
    agents = [role for role in cores if role.label == "ARG0" and not event.passive]
    return min(earlier or agents, key=lambda role: role.label, default=None)


def _verb_group(syntax: Syntax, event: Event) -> list[int]:
    """The verb with its auxiliaries, particles, negation and the adverbs among them."""
    verb = event.predication.word.start
    words = {*range(whole_word(syntax, verb), verb + 1), *event.frame.particles}
    words.update(auxiliary.start for auxiliary in event.predication.auxiliaries)
    if event.predication.periphrasis == "have to":
        words.update([at - 1 for at in words if syntax.tags[at] == "TO"])
    first = min(words)
    for node in event.predication.dependents:
        is_adverb = node.label in ("RB", "ADVP") and node.end - node.start <= 2
        if is_adverb and first - 2 <= node.start and node.end <= verb and node.end >= first:
            words.update(range(node.start, node.end))
        elif node.word in _NEGATIONS and event.negated:
            words.add(node.start)
    return sorted(words)


def _objects(syntax: Syntax, event: Event, subject: Role, words: Sequence[int]) -> list[Extent]:
    """All other arguments, those after the verb first."""
    verb = event.predication.word.start
    pieces = list(subject.pieces[1:])
    taken = [subject.pieces[0]]
    if verb != event.frame.predicate:
        # After a light verb, the noun's whole phrase is the object.
        noun = event.frame.predicate
        taken += [n.extent for n in event.predication.dependents if n.start <= noun < n.end]
        pieces += taken[1:] if noun > verb else []
    labels = {argument.label for argument in event.frame.arguments}
    for role in event.roles:
        start, end = role.pieces[0]
        is_remark = role.label == "ARGM-ADV" and end - start > _LONGEST_ADVERBIAL
        # The place in "the town where she lives" has no preposition to join it to the object.
        is_link = syntax.tags[end - 1] in _EMPTY_TAGS or (
            not role.is_core and end <= verb and f"R-{role.label}" in labels
        )
        is_used = start in words or any(first <= start < last for first, last in taken)
        if not (role.label in _NOT_IN_OBJECT or is_remark or is_link or is_used):
            pieces += role.pieces
    pieces.sort(key=lambda piece: (piece[0] < verb, piece))
    return [without_asides(syntax, piece) for piece in pieces]


def _chained(
    syntax: Syntax, by_verb: Mapping[int, Event], last: int, piece: Extent
) -> Event | None:
    """The event of an infinitive or gerund that follows the relation directly."""
    start, end = piece
    node = syntax.cover(start, end)[0]
    if (
        start != last + 1
        or node.label not in ("S", "VP")
        or node.child(("NP",))
        and node.label == "S"
    ):
        return None
    inner = next((by_verb[at] for at in range(start, end) if at in by_verb), None)
    if inner is None or inner.predication.first_verb.label not in ("TO", "VBG"):
        return None
    above = inner.predication.word.ancestors()
    is_listed = any(n.start >= start and n.child(("CC",)) for n in above)
    return None if is_listed or inner.predication.top.start != start else inner


def _relation(
    syntax: Syntax, event: Event, subject: Extent, words: list[int], objects: list[Extent]
) -> tuple[tuple[Extent | str, ...], tuple[Extent, ...]]:
    """The relation takes over the object's preposition, and gains the words that it implies."""
    start, end = objects[0]
    if start == words[-1] + 1:
        lead = start
        # "is responsible for"
        if event.lemma == "be" and syntax.tags[lead] == "JJ" and end - lead > 2:
            lead += syntax.leaves[lead + 1].label == "IN" and syntax.words[lead + 1] != "than"
        if syntax.tags[lead] in ("IN", "TO") and end - lead > 1:
            words, objects = [*words, *range(start, lead + 1)], [(lead + 1, end), *objects[1:]]
    implied = []
    if event.passive and not event.predication.auxiliaries:
        implied.append(copula_for(syntax, subject))
    relation = _runs(words)
    said = (syntax.words[slice(*run)] for run in (subject, *relation, *objects))
    if event.negated and all(map(_NEGATIONS.isdisjoint, said)):
        implied.append("not")
    return (*implied, *relation), tuple(objects)


def _runs(words: Sequence[int]) -> list[Extent]:
    runs: list[Extent] = []
    for at in words:
        if runs and runs[-1][1] == at:
            runs[-1] = runs[-1][0], at + 1
        else:
            runs.append((at, at + 1))
    return runs
