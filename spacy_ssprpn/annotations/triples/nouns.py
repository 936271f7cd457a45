"""These rules find the triples that need no verb: appositions, titles, places and nouns' events."""

from collections.abc import Iterator, Sequence

from ...structures.lexicon.places import COUNTRIES, STATES
from ...structures.nodes import Node
from ...structures.trees import Extent
from ..events.finding import Event
from ..events.words import is_common_noun
from ..phrases.heads import LEGAL_FORMS
from ..phrases.syntax import CONJUNCTIONS, Syntax, word_set
from .parts import Triple, phrase_at, shortened

# These rules read the tree alone, so no role's score applies.
_SCORE = 0.7
_OFFICES = word_set(
    """president chairman chairwoman senator sen. rep. gov. governor minister secretary judge
    king queen prince princess gen. director mayor professor captain chancellor bishop pope ceo"""
)
_NAME_TAGS = frozenset({"NNP", "NNPS", "CD", ","})


def noun_triples(syntax: Syntax, events: Sequence[Event]) -> Iterator[Triple]:
    """Yield the triples of a sentence's noun phrases."""
    for phrase in syntax.phrases:
        if phrase.label == "NP" and len(phrase.children) > 1:
            is_nested = phrase.children[0].label == "NP"
            triple = is_nested and (_apposition(syntax, phrase) or _place(syntax, phrase))
            if triple := triple or _title(syntax, phrase):
                yield triple
    for index, event in enumerate(events):
        if event.predication.word.label[:2] == "NN" and (triple := _deed(syntax, event, index)):
            yield triple


def _apposition(syntax: Syntax, phrase: Node) -> Triple | None:
    """Return the triple of "Ann Lee, the mayor", "the mayor(,) Ann Lee" or "Lyon, France"."""
    labels = [child.label for child in phrase.children]
    if labels.count("NP") != 2 or labels[:3] not in (["NP", ",", "NP"], ["NP", "NP"]):
        return None
    first, second = (child for child in phrase.children if child.label == "NP")
    if syntax.tags[first.end - 1] == "POS" or syntax.words[second.start] in LEGAL_FORMS:
        return None
    if phrase.child(CONJUNCTIONS):
        return None
    if not _is_name(syntax, second):
        # Without a name or an article, the two may be the members of a list.
        is_described = syntax.tags[first.end - 1][:3] == "NNP" or syntax.tags[second.start] == "DT"
        return (
            _is_a(syntax, first.extent, second.extent) if "," in labels and is_described else None
        )
    if "CD" in syntax.tags[second.start : second.end]:
        return None
    inner, outer = syntax.text(first), syntax.text(second)
    if outer in COUNTRIES or outer in STATES:
        is_inside = inner not in COUNTRIES and (outer in COUNTRIES or inner not in STATES)
        is_place = is_inside and _is_name(syntax, first) and "," in labels
        return Triple((first.extent,), ("is", "in"), second.extent, _SCORE) if is_place else None
    if _is_name(syntax, first):
        is_office = syntax.words[second.end - 1] in _OFFICES
        return _is_a(syntax, first.extent, second.extent) if is_office else None
    # "the Old Library, Castle Street" ends in a name, and "the mayor" in a common noun.
    noun = first.children[0] if first.children[0].label == "NP" else first
    is_common = syntax.tags[noun.end - 1] in ("NN", "NNS") or syntax.words[noun.end - 1] in _OFFICES
    is_address = is_common_noun(syntax.words[second.end - 1]) and syntax.words[
        phrase.start - 1
    ] in ("at", "in")
    return _is_a(syntax, second.extent, first.extent) if is_common and not is_address else None


def _title(syntax: Syntax, phrase: Node) -> Triple | None:
    """Return the "is" triple of a title and name: "President Lee", "the novelist Ann Lee"."""
    title = None
    for child in reversed(phrase.children):
        if child.label != "NNP" or child.word in _OFFICES:
            title = child
            break
    if title is None or title.end == phrase.end or phrase.child(CONJUNCTIONS):
        return None
    is_full_name = phrase.end - title.end > 1
    last = title.end - 1
    if syntax.words[last] in _OFFICES or (is_full_name and syntax.tags[last] == "NN"):
        return _is_a(syntax, (title.end, phrase.end), (phrase.start, title.end))
    return None


def _place(syntax: Syntax, phrase: Node) -> Triple | None:
    """Return the triple of a name and its location, as in "Acme Corp. in Ohio"."""
    name, place, *rest = phrase.children
    if rest or place.label != "PP" or syntax.words[place.start] not in ("in", "at"):
        return None
    where, _ = shortened(syntax, place.children[-1])
    last = syntax.words[where[1] - 1]
    is_place = last in COUNTRIES or last in STATES or not is_common_noun(last)
    if is_place and syntax.tags[name.end - 1] == syntax.tags[where[1] - 1] == "NNP":
        return Triple((name.extent,), ("is", (place.start, place.start + 1)), where, _SCORE)
    return None


def _deed(syntax: Syntax, event: Event, index: int) -> Triple | None:
    """Read "Acme's purchase of the mill" as (Acme; purchase of; the mill)."""
    noun, roles = event.predication.word, {role.label: role for role in event.roles}
    if not event.factual or "ARG0" not in roles or "ARG1" not in roles:
        return None
    (start, end), (after, last) = roles["ARG0"].pieces[0], roles["ARG1"].pieces[0]
    is_owner = syntax.tags[end - 1] == "POS"
    if not (is_owner or syntax.words[start] == "by") or end - start < 2:
        return None
    if after != noun.end or syntax.tags[after] != "IN" or last - after < 2:
        return None
    agent = (start, end - 1) if is_owner else (start + 1, end)
    theme, _ = shortened(syntax, phrase_at(syntax, (after + 1, last)))
    score = min(roles["ARG0"].score, roles["ARG1"].score, _SCORE)
    return Triple((agent,), ((noun.start, after + 1),), theme, score, (index,))


def _is_a(syntax: Syntax, subject: Extent, description: Extent) -> Triple:
    """Return the triple of an apposition, with the "is" or "are" that it leaves out."""
    subject, _ = shortened(syntax, phrase_at(syntax, subject), is_whole=True)
    description, _ = shortened(syntax, phrase_at(syntax, description))
    tags = (*syntax.tags[slice(*subject)], "IN")
    copula = "are" if tags[tags.index("IN") - 1] == "NNS" else "is"
    return Triple((subject,), (copula,), description, _SCORE)


def _is_name(syntax: Syntax, phrase: Node) -> bool:
    return _NAME_TAGS.issuperset(syntax.tags[phrase.start : phrase.end])
