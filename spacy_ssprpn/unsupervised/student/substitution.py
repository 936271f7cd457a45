"""Makes more trees from a few, by swapping phrases of the same label (Shi et al. 2020)."""

import random
from collections.abc import Sequence

from ...structures.sentences import Sentence
from ...structures.trees import Bracket, Tree

_MAX_GROWN_WORDS = 50
_TRIES_PER_TREE = 20


def substitute(host: Sentence, index: int, donor: Sentence, donor_index: int) -> Sentence:
    """Return `host` with the subtree at its bracket `index` replaced by one of `donor`."""
    assert host.tree and donor.tree
    start, end, _ = host.tree.brackets[index]
    first, stop, _ = donor.tree.brackets[donor_index]
    growth = (stop - first) - (end - start)
    # In pre-order, the brackets before a subtree lie to its left or above it.
    before = [
        b._replace(end=b.end + growth) if b.end > start else b for b in host.tree.brackets[:index]
    ]
    grafted = [
        Bracket(s - first + start, e - first + start, label)
        for s, e, label in donor.tree.brackets[donor_index:]
        if s < stop
    ]
    after = [
        Bracket(s + growth, e + growth, label) for s, e, label in host.tree.brackets if s >= end
    ]
    tags = host.tree.tags[:start] + donor.tree.tags[first:stop] + host.tree.tags[end:]
    words = host.words[:start] + donor.words[first:stop] + host.words[end:]
    return Sentence(words, Tree(tags, (*before, *grafted, *after)))


def substituted(sentences: Sequence[Sentence], count: int, seed: int) -> list[Sentence]:
    """Return up to `count` new and distinct sentences, which serve as hosts in their turn."""
    chance = random.Random(seed)
    donors: dict[str, list[tuple[Sentence, int]]] = {}
    for sentence in sentences:
        for index, bracket in enumerate(_brackets(sentence)):
            donors.setdefault(bracket.label, []).append((sentence, index))
    hosts = [sentence for sentence in sentences if len(_brackets(sentence)) > 1]
    given, seen = len(hosts), {sentence.words for sentence in sentences}
    for _ in range(_TRIES_PER_TREE * count if hosts else 0):
        host = chance.choice(hosts)
        index = chance.randrange(1, len(_brackets(host)))
        new = substitute(host, index, *chance.choice(donors[_brackets(host)[index].label]))
        if len(new) <= max(_MAX_GROWN_WORDS, len(host)) and new.words not in seen:
            seen.add(new.words)
            hosts.append(new)
            if len(hosts) == given + count:
                break
    return hosts[given:]


def _brackets(sentence: Sentence) -> tuple[Bracket, ...]:
    return sentence.tree.brackets if sentence.tree else ()
