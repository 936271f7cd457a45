"""Finds the old labels that new ones displace, and makes more examples of the new.

A model that rehearses its own analyses would teach itself the old label wherever the new one
belongs, and so learn the new one for its few examples alone.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...annotations.readers.labels import PHRASE, ROLE, ROLESET, TAG
from ...structures.sentences import Sentence

# No model has this label, so the losses pass over it.
UNSURE = ""
# A tag is open to unseen words if this share of its examples are the only one of their word.
_OPEN_SHARE = 0.5

Place = tuple[str, int, int, int]  # a layer, a predicate or -1, and a start and end


class Use(NamedTuple):
    """Holds a label with its word in lower case. For a phrase or role, `word` is empty."""

    layer: str
    word: str
    label: str


class Novelty:
    """Compares corrections with the model's own analyses, to learn where new labels belong.

    `predicted` is the model's analysis of `corrected`, and `known` has its labels of each kind.
    """

    def __init__(
        self,
        corrected: Sequence[Sentence],
        predicted: Sequence[Sentence],
        known: Mapping[str, Collection[str]],
    ) -> None:
        self.sentences: list[Sentence] = []  # those with a new label
        displaced: Counter[Use] = Counter()
        kept: Counter[Use] = Counter()
        retagged: list[tuple[Use, str, str]] = []  # with the word as written, and its new tag
        for sentence, guess in zip(corrected, predicted, strict=True):
            wanted, given = _uses(sentence), _uses(guess)
            new = {
                place
                for place, (layer, _, label) in wanted.items()
                if layer in known and label and label not in known[layer]
            }
            self.sentences += [sentence] if new else []
            for place in sorted(wanted.keys() & given.keys()):
                (displaced if place in new else kept)[given[place]] += 1
                if place in new and place[0] == TAG:
                    retagged.append((given[place], sentence.words[place[2]], wanted[place].label))
        self._displaced = {use for use in displaced if use.word}
        self._given_up = _given_up(displaced, kept)
        # A word that has also kept its old tag needs its own context.
        self._movable = [each for each in retagged if not kept[each[0]]]

    def without_old_labels(self, sentence: Sentence) -> Sentence:
        """Return a sentence that the model analysed, unlabelled where a new label might belong."""

        def label(place: Place, use: Use) -> str:
            is_unsure = use in self._displaced or (use.layer, use.label) in self._given_up
            return UNSURE if is_unsure else use.label

        return _relabelled(sentence, label)

    def transplants(self, hosts: Sequence[Sentence], count: int) -> list[Sentence]:
        """Return more examples of new tags, made by putting their words into other sentences."""
        places: dict[str, list[tuple[Sentence, int]]] = defaultdict(list)
        for host in hosts:
            for position, tag in enumerate(host.tree.tags if host.tree else ()):
                places[tag].append((host, position))
        movable = [each for each in self._movable if places[each[0].label]]
        chance, made = random.Random(0), []
        for use, word, tag in chance.choices(movable, k=count) if movable else ():
            host, at = chance.choice(places[use.label])
            tree = self.without_old_labels(host).tree
            assert tree is not None
            tree = replace(tree, tags=(*tree.tags[:at], tag, *tree.tags[at + 1 :]))
            made.append(Sentence((*host.words[:at], word, *host.words[at + 1 :]), tree))
        return made


def _given_up(displaced: Counter[Use], kept: Counter[Use]) -> set[tuple[str, str]]:
    """Return (layer, label) for the old labels that new ones may displace on any word."""
    counts: dict[tuple[str, str], list[int]] = defaultdict(list)
    stays: Counter[tuple[str, str]] = Counter()
    for use, count in displaced.items():
        counts[use.layer, use.label].append(count)
    for use, count in kept.items():
        stays[use.layer, use.label] += count
    return {
        key
        for key, each in counts.items()
        if sum(each) > stays[key]
        or key[0] == TAG
        and each.count(1) > max(1, _OPEN_SHARE * sum(each))
    }


def _uses(sentence: Sentence) -> dict[Place, Use]:
    """Return the label at each place of a sentence."""
    found: dict[Place, Use] = {}

    def note(place: Place, use: Use) -> str:
        found[place] = use
        return use.label

    _relabelled(sentence, note)
    return found


def _relabelled(sentence: Sentence, change: Callable[[Place, Use], str]) -> Sentence:
    """Return the sentence with each label replaced by what `change` gives for it."""

    def of_word(layer: str, at: int, label: str) -> str:
        return change((layer, -1, at, at + 1), Use(layer, sentence.words[at].lower(), label))

    def of_span(layer: str, predicate: int, start: int, end: int, label: str) -> str:
        return change((layer, predicate, start, end), Use(layer, "", label))

    tree = sentence.tree and replace(
        sentence.tree,
        tags=tuple(of_word(TAG, *each) for each in enumerate(sentence.tree.tags)),
        brackets=tuple(b._replace(label=of_span(PHRASE, -1, *b)) for b in sentence.tree.brackets),
    )
    frames = sentence.frames and tuple(
        replace(
            frame,
            roleset=of_word(ROLESET, frame.predicate, frame.roleset),
            arguments=tuple(
                each._replace(label=of_span(ROLE, frame.predicate, *each[:3]))
                for each in frame.arguments
            ),
        )
        for frame in sentence.frames
    )
    return replace(sentence, tree=tree, frames=frames)
