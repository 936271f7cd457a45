"""Open information extraction: (subject, relation, object) from verbs, nouns and appositions."""

from collections.abc import Sequence

from ..events.finding import Event
from ..phrases.syntax import Syntax
from .coordination import split_conjunctions
from .nouns import noun_triples
from .parts import Triple
from .verbs import verb_triples


def find_triples(syntax: Syntax, events: Sequence[Event]) -> list[Triple]:
    """In the order of their subjects, each once."""
    found = [*verb_triples(syntax, events), *noun_triples(syntax, events)]
    unique: dict[tuple, Triple] = {}
    for whole in found:
        for triple in split_conjunctions(syntax, whole):
            unique.setdefault(triple[:3], triple)
    return sorted(unique.values(), key=lambda triple: (triple.subject[0], triple.object[0]))
