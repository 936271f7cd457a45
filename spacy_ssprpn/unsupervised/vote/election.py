"""Runs the teachers' vote on a run's text, and stores the trees that it keeps."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeFloat
from spacy.util import minibatch

from ...errors import InputError, SettingError
from ...structures.sentences import Sentence
from ...structures.trees import Extent, Tree
from ..fingerprints import fingerprint
from ..records import Records, read_records, write_records
from ..sections import Section, Share
from ..text.corpus import Text
from .methods import (
    Ballot,
    Verdict,
    mean_agreements,
    teacher_weights,
    vote_by_majority,
    vote_on_spans,
    vote_on_trees,
)

_CHUNK = 2000  # sentences


class VoteSettings(Section):
    method: Literal["spans", "majority", "trees"] = "spans"
    threshold: Share = 0.0  # the paper's μ for whole trees, or the least mean agreement for spans
    sharpness: NonNegativeFloat = 2.0
    min_weight: Share = 0.25


def read_ballots(paths: Iterable[Path]) -> Iterator[Ballot]:
    """Yield for each sentence the teachers' trees, one from each file."""
    try:
        for trees in zip(*map(read_records, paths), strict=True):
            yield [frozenset(map(tuple, tree)) for tree in trees]
    except InputError:
        raise
    except ValueError:
        listed = ", ".join(map(str, paths))
        raise InputError(f"One of {listed} lacks lines. Delete it, and train again.") from None


class Election:
    """Combines the teachers' trees for each sentence. `voters` maps their names to tree files."""

    def __init__(self, text: Text, voters: Mapping[str, Path], settings: VoteSettings) -> None:
        self.text, self.voters, self.settings = text, voters, settings
        self.key = fingerprint(
            [tree.parent.name for tree in voters.values()], settings.model_dump()
        )
        self.folder = text.folder / "votes" / self.key

    def weights(self) -> dict[str, float]:
        """Return each voter's weight. One that disagrees with the others has failed, and gets 0."""
        path, settings = self.folder / "weights.jsonl", self.settings
        if not path.exists():
            agreements = mean_agreements(read_ballots(self.voters.values()), len(self.voters))
            weights = teacher_weights(agreements, settings.sharpness, settings.min_weight)
            write_records(path, zip(self.voters, weights, strict=True))
            for name, agreement, weight in zip(self.voters, agreements, weights, strict=True):
                if not weight:
                    shared = f"{agreement:.0%} of its phrases, and the best {max(agreements):.0%}"
                    print(f"{name} is left out of the vote: it shares {shared}", file=sys.stderr)
        return dict(read_records(path))

    def decide(self, lengths: Sequence[int], ballots: Sequence[Ballot]) -> list[Verdict]:
        weights = list(self.weights().values())
        if self.settings.method == "trees":
            return [vote_on_trees(ballot, weights) for ballot in ballots]
        if self.settings.method == "majority":
            return [vote_by_majority(ballot, weights) for ballot in ballots]
        return vote_on_spans(lengths, ballots, weights, self.text.stats.branching == "right")

    def silver(self) -> Records[Sentence]:
        """Return the sentences that the vote keeps, with their trees."""
        path = self.folder / "silver.jsonl"
        if not path.exists():
            write_records(path, self._kept())
        return Records(path, _sentence)

    def _kept(self) -> Iterator[tuple[Sequence[str], list[Extent]]]:
        threshold, best = self.settings.threshold, -1.0
        voted = zip(self.text, read_ballots(self.voters.values()), strict=True)
        for chunk in minibatch(voted, _CHUNK):
            lines, ballots = zip(*chunk, strict=True)
            verdicts = self.decide([len(line) for line in lines], ballots)
            for line, (extents, agreement) in zip(lines, verdicts, strict=True):
                # Two words have only one tree, so agreement on them shows nothing.
                best = max(best, agreement if len(line) > 2 else 0.0)
                if agreement >= threshold - 1e-9:
                    yield line.tokens, line.over_tokens([(0, len(line)), *sorted(extents)])
        if best < threshold - 1e-9:
            raise SettingError(
                f"The vote kept no sentence of over two words: the best agreement is {best:.2f}, "
                f"and vote.threshold is {threshold}. Lower it, "
                + ('set vote.method = "spans", ' if self.settings.method == "trees" else "")
                + "or train the teachers for longer."
            )


def _sentence(record: Any) -> Sentence:
    words, extents = record
    return Sentence(tuple(words), Tree.unlabelled(len(words), map(tuple, extents)))
