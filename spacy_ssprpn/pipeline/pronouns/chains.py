"""Follows the links from pronoun to pronoun until they reach a noun phrase."""

from collections import defaultdict
from collections.abc import Iterator
from math import exp

from .mentions import FORMS, GENDERS, NAME, Mentions
from .network import Links

# A wrong name is worse than none, so a referent must be at least this probable.
THRESHOLD = 0.65
_LEAST_LINK, _LEAST_SHARE = 0.003, 0.02


def sure_referents(
    mentions: Mentions, links: Links, threshold: float = THRESHOLD
) -> dict[int, int]:
    """Map each pronoun to its noun phrase, if that passes `threshold` and the genders agree.

    The pronoun must have the gender that is usual among the pronouns of its chain.
    """
    kinds, entities = mentions.columns.kind.tolist(), mentions.columns.entity.tolist()
    usage: dict[int, list[float]] = defaultdict(lambda: [0.0] * GENDERS)
    sure = []
    for pronoun, noun, chance in _follow(mentions.pronouns.tolist(), entities, links):
        if chance >= threshold:
            # Mentions of one name share a chain. Those of a common noun need not.
            used = usage[entities[noun] if kinds[noun] == NAME else ~noun]
            used[kinds[pronoun] // FORMS] += chance
            sure.append((pronoun, noun, used))
    return {p: noun for p, noun, used in sure if used.index(max(used)) == kinds[p] // FORMS}


def _follow(
    pronouns: list[int], entities: list[int], links: Links
) -> Iterator[tuple[int, int, float]]:
    """Yield each pronoun with its likeliest noun phrase, and the probability of that one's entity.

    An entity gets the probability of all links that lead to it. The votes of all candidates that
    stand for it then scale that, so in "Al left. He saw him", "He" counts against "him" being Al.
    """
    # What each mention may stand for: a probability, an entity and a noun phrase of that entity.
    meanings = [[(1.0, entity, row)] for row, entity in enumerate(entities)]
    rows = links.candidates.tolist(), links.scores.softmax(1).tolist(), links.votes.tolist()
    for pronoun, candidates, chances, votes in zip(pronouns, *rows, strict=True):
        flows: dict[int, float] = {}
        nouns: dict[int, int] = {}
        for chance, candidate in sorted(zip(chances, candidates, strict=False), reverse=True):
            if chance < _LEAST_LINK:
                break
            for share, entity, noun in meanings[candidate]:
                flows[entity] = flows.get(entity, 0) + chance * share
                nouns.setdefault(entity, noun)
        unplaced = max(1 - sum(flows.values()), 1e-6)
        for candidate, vote in zip(candidates, votes, strict=True):
            for share, entity, _ in meanings[candidate]:
                if entity in flows:
                    flows[entity] *= exp(vote * share)
        whole = sum(flows.values()) + unplaced
        found = [(w / whole, e, nouns[e]) for e, w in flows.items() if w > _LEAST_SHARE * whole]
        meanings[pronoun] = found
        if found:
            chance, _, noun = max(found)
            yield pronoun, noun, chance
