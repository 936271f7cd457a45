"""Follows the links from pronoun to pronoun until they reach a noun phrase."""

from collections import defaultdict
from collections.abc import Iterator
from math import exp

from .mentions import FORMS, GENDERS, NAME, Mentions
from .network import Links

# A wrong name is worse than none, so a referent must be at least this probable.
THRESHOLD = 0.7
_NEGLIGIBLE = 0.005


def sure_referents(
    mentions: Mentions, links: Links, threshold: float = THRESHOLD
) -> dict[int, int]:
    """Return the noun phrase of each pronoun that is sure, and has its chain's usual gender."""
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
    meanings: dict[int, list[tuple[float, int]]] = {}
    rows = links.candidates.tolist(), links.scores.softmax(1).tolist(), links.votes.tolist()
    for pronoun, candidates, chances, votes in zip(pronouns, *rows, strict=True):
        totals: dict[int, list] = {}  # for each entity: probability, votes, its best link and noun
        for candidate, chance, vote in zip(candidates, chances, votes, strict=False):
            for share, noun in meanings.get(candidate, ((1.0, candidate),)) if chance else ():
                flow = chance * share
                if total := totals.get(entities[noun]):
                    total[0] += flow
                    total[1] += vote * share
                    if flow > total[2]:
                        total[2:] = flow, noun
                else:
                    totals[entities[noun]] = [flow, vote * share, flow, noun]
        scaled = [(flow * exp(min(vote, 20)), noun) for flow, vote, _, noun in totals.values()]
        unplaced = max(1 - sum([total[0] for total in totals.values()]), 1e-6)
        whole = sum([weight for weight, _ in scaled]) + unplaced
        meanings[pronoun] = [(w / whole, noun) for w, noun in scaled if w > _NEGLIGIBLE * whole]
        if meanings[pronoun]:
            chance, noun = max(meanings[pronoun])
            yield pronoun, noun, chance
