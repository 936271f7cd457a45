"""Triples are scored here by the word overlap of CaRB (Bhardwaj, Aggarwal and Mausam, 2019)."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.structures.sentences import Sentence

_BE = frozenset({"be", "is", "am", "are", "was", "were", "been", "being"})
_SAYING = ("said", "told", "added", "adds", "says")


class Extraction(NamedTuple):
    relation: str
    subject: str
    object: str
    score: float = 1.0


class Figures(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def read_gold(path: Path) -> dict[str, list[Extraction]]:
    """Read each tokenised sentence's tuples, without context, and with later arguments joined."""
    gold: dict[str, list[Extraction]] = {}
    for _, line in numbered_lines(path):
        if line.strip():
            sentence, relation, *cells = line.strip().split("\t")
            subject, *rest = [cell for cell in cells if "C: " not in cell] or [""]
            gold.setdefault(sentence, []).append(Extraction(relation, subject, " ".join(rest)))
    return gold


def from_frames(sentence: Sentence) -> Iterator[Extraction]:
    """Yield the baseline's triples: a verb group, its lowest numbered role, and its other roles."""
    assert sentence.tree is not None
    words, tags = sentence.words, sentence.tree.tags
    for frame in sentence.frames or ():
        first = verb = frame.predicate
        while first and (tags[first - 1][:2] in ("VB", "MD") or words[first - 1] in ("not", "n't")):
            first -= 1
        roles = [each for each in frame.arguments if not first <= each.start < verb]
        cores = [each for each in roles if each.label[3:].isdigit()]
        if tags[verb].startswith("VB") and cores and roles[1:]:
            subject = min(cores, key=lambda each: (each.start > verb, each.label))
            others = (word for a in roles if a != subject for word in words[a.start : a.end])
            relation = (*words[first : verb + 1], *(words[at] for at in frame.particles))
            who = " ".join(words[subject.start : subject.end])
            yield Extraction(" ".join(relation), who, " ".join(others), min(a.score for a in cores))


def match(gold: Extraction, predicted: Extraction) -> Figures:
    """Return the shares of the predicted and of the gold words that the two have in common."""
    straight = _overlap(gold, predicted)
    if not any(verb in gold.relation for verb in _SAYING):
        return straight
    swapped = predicted._replace(subject=predicted.object, object=predicted.subject)
    return max(straight, _overlap(gold, swapped))


def _overlap(gold: Extraction, predicted: Extraction) -> Figures:
    shared = n_predicted = n_gold = 0
    for part, texts in enumerate(zip(gold[:3], predicted[:3], strict=True)):
        wanted, given = (Counter(text.split()) for text in texts)
        common = (wanted & given).total()
        if part == 0 and (given - wanted)["be"] and _BE & wanted.keys():
            common += 1
        if (part == 0 and not common) or (wanted and not given):
            return Figures(0, 0)
        if wanted:
            shared += common
            n_predicted += given.total()
            n_gold += wanted.total()
    return Figures(shared / n_predicted, shared / n_gold)


def score_curve(
    gold: Mapping[str, Sequence[Extraction]], predicted: Mapping[str, Sequence[Extraction]]
) -> dict[float, Figures]:
    """Return the figures at each threshold of the score, in steps of 0.01."""
    tables = [
        [(guess.score, [match(each, guess) for each in wanted]) for guess in predicted[sentence]]
        for sentence, wanted in gold.items()
    ]
    n_gold = sum(map(len, gold.values()))
    curve = {}
    for threshold in (step / 100 for step in range(100)):
        kept = [[row for score, row in table if score >= threshold] for table in tables]
        recall = sum(
            max(pair.recall for pair in column)
            for rows in kept
            for column in zip(*rows, strict=True)
        )
        precision = sum(map(_paired_precision, kept))
        curve[threshold] = Figures(precision / (sum(map(len, kept)) or 1), recall / n_gold)
    return curve


def _paired_precision(rows: Sequence[Sequence[Figures]]) -> float:
    """Sum the precisions after pairing predictions with gold tuples one to one, greedily."""
    pairs = [(-pair.precision, g, p) for p, row in enumerate(rows) for g, pair in enumerate(row)]
    total, used_gold, used_predicted = 0.0, set(), set()
    for negative, g, p in sorted(pairs):
        if g not in used_gold and p not in used_predicted:
            total -= negative
            used_gold.add(g)
            used_predicted.add(p)
    return total
