"""Applies learned rules, which move a phrase into a short, easy sentence and label it there."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...structures.lexicon.lemmas import lemma_of
from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases import head_of
from ..variants import Target, Variant

ANY = "*"

# Index in the phrase list, counted from the predicate; phrase type; head word.
Entry = tuple[int, str, str]
Context = Mapping[int, tuple[str, str]]


class Carrier(NamedTuple):
    """Holds a short, easy sentence with a slot into which a phrase is moved to be labelled."""

    words: tuple[str, ...]
    predicate: int
    slot: Extent

    def filled(self, phrase: Sequence[str]) -> "Carrier":
        start, end = self.slot
        shift = len(phrase) - (end - start) if start < self.predicate else 0
        words = (*self.words[:start], *phrase, *self.words[end:])
        return Carrier(words, self.predicate + shift, (start, start + len(phrase)))


class Rule(NamedTuple):
    """Moves the phrase at `source` into a carrier where a pattern matches: the paper's rule."""

    pattern: tuple[Entry, ...]
    source: int
    carrier: Carrier
    roles: Mapping[str, str | None]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Rule":
        pattern, source, (words, predicate, slot), roles = stored
        carrier = Carrier(tuple(words), predicate, tuple(slot))
        return cls(tuple(map(tuple, pattern)), source, carrier, roles)


def matches(pattern: Sequence[Entry], context: Context) -> bool:
    return all(
        index in context and kind in (ANY, context[index][0]) and head in (ANY, context[index][1])
        for index, kind, head in pattern
    )


def indexed_phrases(phrases: Sequence[Node], predicate: int) -> dict[int, Node]:
    """Number the phrases by their offset from the predicate, which gets 0."""
    centre = next(index for index, phrase in enumerate(phrases) if phrase.start == predicate)
    return dict(enumerate(phrases, start=-centre))


def context_of(words: Sequence[str], phrases: Mapping[int, Node]) -> Context:
    """Return the phrase type and head word at each index. The predicate is only "VBN" or "V"."""
    context = {index: (node.label, words[head_of(node)].lower()) for index, node in phrases.items()}
    return context | {0: ("VBN" if phrases[0].label == "VBN" else "V", ANY)}


def apply_learned_rules(target: Target) -> Iterator[Variant]:
    """Make a variant for each phrase that a rule applies to, from the most accurate such rule."""
    stored = target.profile.table("rules").get(lemma_of(target.roleset))
    if not stored or not target.tree.tags[target.predicate].startswith("VB"):
        return
    phrases = indexed_phrases(target.phrases, target.predicate)
    context = context_of(target.words, phrases)
    moved = set()
    for rule in map(Rule.from_json, stored):
        if rule.source not in moved and matches(rule.pattern, context):
            moved.add(rule.source)
            phrase = phrases[rule.source]
            words, predicate, (start, end) = rule.carrier.filled(
                target.words[phrase.start : phrase.end]
            )
            origins = [phrase.extent if start <= i < end else None for i in range(len(words))]
            origins[predicate] = target.predicate, target.predicate + 1
            yield Variant(words, tuple(origins), rule.roles)
