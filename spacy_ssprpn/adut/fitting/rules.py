"""Learns rules from the base's training data (Kundu and Roth 2011, algorithms 1 to 3)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...pipeline.labeller.ilp import CORE_ROLES
from ...structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from ...structures.lexicon.lemmas import lemma_of
from ...structures.sentences import Sentence
from ...structures.trees import Extent
from ..guards import ask_base
from ..phrases import Phrases, phrase_list
from ..protocol import Base, as_base
from ..transformations.rules import (
    ANY,
    Carrier,
    Context,
    Rule,
    context_of,
    indexed_phrases,
    matches,
)

# The paper gives none of these numbers. The first five bound the calls to the base.
MAX_INSTANCES = 12
MAX_CARRIER_WORDS = 6
CARRIERS_A_TYPE = 2
MAX_PHRASE_WORDS = 8
MAX_DISTANCE = 3
COVERAGE = 2
MIN_ACCURACY = 0.8
MIN_SUPPORT = 3


class Phrase(NamedTuple):
    kind: str
    words: tuple[str, ...]
    extent: Extent
    role: str | None


class Instance(NamedTuple):
    """Describes one use of a verb. `phrases` are those near and short enough to be moved."""

    words: tuple[str, ...]
    predicate: int
    context: Context
    phrases: Mapping[int, Phrase]


class Merit(NamedTuple):
    """Holds a rule's score. Rules are compared by these fields, in this order."""

    accuracy: float
    support: int
    wildcards: int


# The label that the base gives the slot of a filled carrier.
SlotLabels = Mapping[Carrier, str | None]


def learn_rules(base: RoleLabeller, sentences: Sequence[Sentence]) -> dict[str, list[Rule]]:
    """Return each verb's rules, the best first. `sentences` have trees and frames."""
    base = as_base(base)
    by_verb: defaultdict[str, list[Instance]] = defaultdict(list)
    for sentence in sentences:
        for frame in sentence.frames or ():
            if frame.roleset and frame.arguments and (instance := _instance_of(sentence, frame)):
                by_verb[lemma_of(frame.roleset)].append(instance)
    carriers = _choose_carriers(base, sorted(by_verb.values(), key=len, reverse=True))
    samples = {
        verb: instances[:: -(-len(instances) // MAX_INSTANCES)]
        for verb, instances in by_verb.items()
        if len(instances) >= MIN_SUPPORT
    }
    needed = [filled for sample in samples.values() for filled in _transplants(sample, carriers)]
    labels = _label_slots(base, needed)
    learned = {verb: _rules_of_verb(sample, carriers, labels) for verb, sample in samples.items()}
    return {verb: rules for verb, rules in learned.items() if rules}


def _instance_of(sentence: Sentence, frame: Frame) -> Instance | None:
    if sentence.tree is None or not sentence.tree.tags[frame.predicate].startswith("VB"):
        return None
    path = Phrases(sentence.tree).path_to(frame.predicate)
    nodes = indexed_phrases(phrase_list(path), frame.predicate)
    roles = {argument[:2]: argument.label for argument in frame.arguments}
    phrases = {
        index: Phrase(n.label, sentence.words[n.start : n.end], n.extent, roles.get(n.extent))
        for index, n in nodes.items()
        if 0 < abs(index) <= MAX_DISTANCE and n.end - n.start <= MAX_PHRASE_WORDS
    }
    return Instance(sentence.words, frame.predicate, context_of(sentence.words, nodes), phrases)


def _choose_carriers(base: Base, verbs: list[list[Instance]]) -> dict[str, list[Carrier]]:
    """Choose carrier sentences for each phrase type, one for each of its commonest core roles.

    The base must label the slot correctly. `verbs` has the commonest first, and those make the
    easiest sentences.
    """
    slots = [
        (phrase, Carrier(instance.words, instance.predicate, phrase.extent))
        for instances in verbs
        for instance in instances
        if len(instance.words) <= MAX_CARRIER_WORDS and instance.words[-1] == "."
        for phrase in instance.phrases.values()
        if phrase.role in CORE_ROLES
    ]
    labels = _label_slots(base, [carrier for _, carrier in slots])
    right = [(p.kind, p.role, carrier) for p, carrier in slots if labels[carrier] == p.role]
    carriers: defaultdict[str, list[Carrier]] = defaultdict(list)
    for wanted, _ in Counter(slot[:2] for slot in right).most_common():
        if len(carriers[wanted[0]]) < CARRIERS_A_TYPE:
            carriers[wanted[0]].append(next(slot[2] for slot in right if slot[:2] == wanted))
    return carriers


def _transplants(sample: list[Instance], carriers: Mapping[str, list[Carrier]]) -> list[Carrier]:
    """Return every sentence that a rule of this verb can make. Generalising adds none."""
    phrases = [item for instance in sample for item in instance.phrases.items()]
    sources = {(index, phrase.kind) for index, phrase in phrases if phrase.role in CORE_ROLES}
    return [
        carrier.filled(phrase.words)
        for index, phrase in phrases
        if (index, phrase.kind) in sources
        for carrier in carriers.get(phrase.kind, ())
    ]


def _label_slots(base: Base, carriers: Sequence[Carrier]) -> SlotLabels:
    distinct = list(dict.fromkeys(carriers))
    answers = ask_base(base, [Query(carrier.words, (carrier.predicate,)) for carrier in distinct])
    return {
        carrier: _best_label(frames[0], carrier.slot) if frames else None
        for carrier, frames in zip(distinct, answers, strict=True)
    }


def _best_label(frame: ScoredFrame, slot: Extent) -> str | None:
    scores = frame.spans.get(slot, {})
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 1 - sum(scores.values()) else None


def _rules_of_verb(
    sample: list[Instance], carriers: Mapping[str, list[Carrier]], labels: SlotLabels
) -> list[Rule]:
    seeds: defaultdict[str, list[Rule]] = defaultdict(list)
    for instance in sample:
        for index, phrase in instance.phrases.items():
            if phrase.role in CORE_ROLES:
                for carrier in carriers.get(phrase.kind, ()):
                    seeds[phrase.role].append(seed_rule(instance, index, carrier, sample, labels))
    found = [pair for role in seeds for pair in search(seeds[role], role, sample, labels)]
    found.sort(key=lambda pair: pair[1], reverse=True)
    return [r for r, m in found if m.accuracy >= MIN_ACCURACY and m.support >= MIN_SUPPORT]


def seed_rule(
    instance: Instance, source: int, carrier: Carrier, sample: list[Instance], labels: SlotLabels
) -> Rule:
    """Make the narrowest rule for a phrase, with a pattern up to two entries past the predicate."""
    indices = range(min(source, 0), max(source, 2) + 1)
    pattern = tuple((i, *instance.context[i]) for i in indices if i in instance.context)
    roles: dict[str, str | None] = {}
    rule = Rule(pattern, source, carrier, roles)
    for _, said, gold in _trials(rule, sample, labels):
        if said is not None:
            roles.setdefault(said, gold)  # the first occurrence wins
    return rule


def _trials(
    rule: Rule, sample: list[Instance], labels: SlotLabels
) -> Iterator[tuple[int, str | None, str | None]]:
    """Yield (index, predicted label, gold label) for each instance that a rule matches."""
    for number, instance in enumerate(sample):
        phrase = instance.phrases.get(rule.source)
        if phrase and matches(rule.pattern, instance.context):
            yield number, labels[rule.carrier.filled(phrase.words)], phrase.role


def neighbours(rule: Rule) -> Iterator[Rule]:
    """Yield the rules with one more wildcard. The moved phrase keeps the type of its slot."""
    for at, (index, kind, head) in enumerate(rule.pattern):
        options = [(index, kind, ANY)] if head != ANY else []
        if kind != ANY and index not in (0, rule.source):
            options.append((index, ANY, head))
        for entry in options:
            yield rule._replace(pattern=(*rule.pattern[:at], entry, *rule.pattern[at + 1 :]))


def search(
    seeds: list[Rule], role: str, sample: list[Instance], labels: SlotLabels
) -> list[tuple[Rule, Merit]]:
    """Generalise, and keep the best rules that cover each occurrence of `role` `COVERAGE` times."""
    assessed: dict[tuple, tuple[Rule, Merit, list[int]]] = {}

    def assess(rule: Rule) -> tuple:
        key = *rule[:3], *rule.roles.items()
        if key not in assessed:
            trials = list(_trials(rule, sample, labels))
            right = sum((said and rule.roles.get(said, said)) == gold for _, said, gold in trials)
            wildcards = sum(entry.count(ANY) for entry in rule.pattern)
            covered = [number for number, _, gold in trials if gold == role]
            assessed[key] = rule, Merit(right / len(trials), len(trials), wildcards), covered
        return key

    kept = [assess(rule) for rule in seeds]
    expanded: set[tuple] = set()
    while fresh := [key for key in kept if key not in expanded]:
        expanded.update(fresh)
        pool = [*kept, *(assess(rule) for key in fresh for rule in neighbours(assessed[key][0]))]
        times: Counter[int] = Counter()
        kept = []
        for key in sorted(dict.fromkeys(pool), key=lambda key: assessed[key][1], reverse=True):
            if any(times[number] < COVERAGE for number in assessed[key][2]):
                times.update(assessed[key][2])
                kept.append(key)
    return [assessed[key][:2] for key in kept]
