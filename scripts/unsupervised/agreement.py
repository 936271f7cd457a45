"""Measure what the votes keep of the text, on those of its sentences that have a gold tree."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import Any

from spacy_ssprpn.scoring.baselines import Side, cut_at_punctuation
from spacy_ssprpn.scoring.brackets import sentence_f1, tree_of, without_punctuation
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.unsupervised.vote.election import Election, read_ballots
from spacy_ssprpn.unsupervised.vote.methods import Verdict, vote_on_spans, vote_on_trees

from .gold import as_sentence

_PAPER_THRESHOLD = 0.6


def measure_agreement(election: Election, treebank: Sequence[Sentence]) -> dict[str, Any]:
    by_words = {sentence.words: sentence for sentence in treebank}
    pairs = zip(election.text, read_ballots(election.voters.values()), strict=True)
    known = [(line, ballot) for line, ballot in pairs if line.tokens in by_words]
    lines, ballots = [line for line, _ in known], [ballot for _, ballot in known]
    side = election.text.stats.branching

    def describe(verdicts: Sequence[Verdict], threshold: float) -> dict[str, float] | None:
        kept = [
            as_sentence(line, verdict.extents)
            for line, verdict in zip(lines, verdicts, strict=True)
            if verdict.agreement >= threshold - 1e-9
        ]
        return _describe([by_words[sentence.words] for sentence in kept], kept, side)

    weights = list(election.weights().values())
    whole = [vote_on_trees(ballot, weights) for ballot in ballots]
    spans = vote_on_spans(list(map(len, lines)), ballots, weights, side == "right")
    gold = [by_words[line.tokens] for line in lines]
    voters = sum(map(bool, weights))
    return {
        "kept": {
            f"whole trees, μ = {_PAPER_THRESHOLD}": describe(whole, _PAPER_THRESHOLD),
            "spans": describe(spans, 0.0),
            "gold": _describe(gold, gold, side),
        },
        "by_teachers": [describe(whole, count / voters) for count in range(1, voters + 1)],
    }


def _describe(
    gold: Sequence[Sentence], kept: Sequence[Sentence], side: Side
) -> dict[str, float] | None:
    scores = sentence_f1(gold, kept)
    if not scores.values:
        return None
    return {
        "sentences": len(kept),
        "length": fmean(len(without_punctuation(sentence)) for sentence in gold),
        "depth": fmean(map(_depth, kept)),
        "baseline": 100 * sentence_f1(gold, cut_at_punctuation(gold, side)).f1,
        "f1": 100 * scores.f1,
    }


def _depth(sentence: Sentence) -> int:
    """Return the most multi-word phrases over one word. A unary chain counts once."""
    changes = [0] * (len(sentence) + 1)
    for start, end in tree_of(sentence).chains():
        if end - start > 1:
            changes[start] += 1
            changes[end] -= 1
    return max(accumulate(changes))
