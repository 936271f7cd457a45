"""Triples that need no verb: appositions, titles, places, and the events of nouns."""

from collections.abc import Iterator, Sequence

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..events.finding import Event
from ..events.stance import Stance
from ..events.words import is_common_noun
from ..phrases.heads import LEGAL_FORMS
from ..phrases.syntax import CONJUNCTIONS, Syntax, word_set
from .parts import Triple, copula_for, without_asides

# These rules read the tree alone, so no role's score applies.
_SCORE = 0.7
_OFFICES = word_set(
    """president chairman chairwoman senator sen. rep. gov. governor minister secretary judge
    king queen prince princess gen. director mayor professor captain chancellor bishop pope ceo"""
)
_NAME_TAGS = frozenset({"NNP", "NNPS", "CD", ","})


def noun_triples(syntax: Syntax, events: Sequence[Event]) -> Iterator[Triple]:
    for phrase in syntax.phrases:
        if phrase.label == "NP" and phrase.children[1:] and not phrase.child(CONJUNCTIONS):
            triple = _apposition(syntax, phrase) or _title(syntax, phrase) or _place(syntax, phrase)
            if triple:
                yield triple
    for index, event in enumerate(events):
        if triple := _nominalisation(syntax, event, index):
            yield triple


def _apposition(syntax: Syntax, phrase: Node) -> Triple | None:
    """ "Ann Lee, the mayor", "the mayor, Ann Lee", "the mayor Ann Lee" and "Lyon, France"."""
    labels = [child.label for child in phrase.children]
    if labels.count("NP") != 2 or labels[:3] not in (["NP", ",", "NP"], ["NP", "NP"]):
        return None
    first, second = (child for child in phrase.children if child.label == "NP")
    if syntax.tags[first.end - 1] == "POS" or syntax.words[second.start] in LEGAL_FORMS:
        return None
    if not _is_name(syntax, second):
        return _is_a(syntax, first.extent, second.extent) if "," in labels else None
    if "CD" in syntax.tags[second.start : second.end]:
        return None
    last = syntax.words[second.end - 1]
    if not _is_name(syntax, first):
        return _is_a(syntax, second.extent, first.extent)
    if last in _OFFICES:
        return _is_a(syntax, first.extent, second.extent)
    if "," in labels and second.end - second.start < 3 and not is_common_noun(last):
        return Triple((first.extent,), ("is", "in"), (second.extent,), _SCORE)
    return None


def _title(syntax: Syntax, phrase: Node) -> Triple | None:
    """ "President Lee" and "the novelist Ann Lee"."""
    title = None
    for child in reversed(phrase.children):
        if child.label != "NNP" or child.word in _OFFICES:
            title = child
            break
    if title is None or title.end == phrase.end:
        return None
    is_full_name = phrase.end - title.end > 1
    last = title.end - 1
    if syntax.words[last] in _OFFICES or (is_full_name and syntax.tags[last] == "NN"):
        return _is_a(syntax, (title.end, phrase.end), (phrase.start, title.end))
    return None


def _place(syntax: Syntax, phrase: Node) -> Triple | None:
    """ "Acme Corp. in Ohio"."""
    name, place, *rest = phrase.children
    if rest or place.label != "PP" or syntax.words[place.start] not in ("in", "at"):
        return None
    if syntax.tags[name.end - 1] == syntax.tags[place.end - 1] == "NNP":
        where = without_asides(syntax, (place.start + 1, place.end))
        return Triple((name.extent,), ("is", (place.start, place.start + 1)), (where,), _SCORE)
    return None


def _nominalisation(syntax: Syntax, event: Event, index: int) -> Triple | None:
    """ "Acme's purchase of the mill" gives (Acme, purchase of, the mill)."""
    noun = event.predication.word
    if not noun.label.startswith("NN") or event.negated or event.stance is not Stance.ASSERTED:
        return None
    roles = {role.label: role for role in event.roles}
    if "ARG0" not in roles or "ARG1" not in roles:
        return None
    (start, end), (after, last) = roles["ARG0"].pieces[0], roles["ARG1"].pieces[0]
    if syntax.tags[end - 1] == "POS" or syntax.words[start] == "by":
        agent = (start, end - 1) if syntax.tags[end - 1] == "POS" else (start + 1, end)
        if (
            after == noun.end
            and syntax.tags[after] == "IN"
            and last - after > 1
            and end - start > 1
        ):
            score = min(roles["ARG0"].score, roles["ARG1"].score, _SCORE)
            theme = without_asides(syntax, (after + 1, last))
            return Triple((agent,), ((noun.start, after + 1),), (theme,), score, True, index)
    return None


def _is_a(syntax: Syntax, subject: Extent, description: Extent) -> Triple:
    subject, description = syntax.trimmed(*subject), without_asides(syntax, description)
    return Triple((subject,), (copula_for(syntax, subject),), (description,), _SCORE)


def _is_name(syntax: Syntax, phrase: Node) -> bool:
    return _NAME_TAGS.issuperset(syntax.tags[phrase.start : phrase.end])
