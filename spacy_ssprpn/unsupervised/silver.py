"""The trees that a vote keeps, streamed to a file that a student can draw batches from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError, SettingError
from ..structures.sentences import Sentence
from ..structures.trees import Tree
from .batches import chunks
from .jobs import read_extents
from .records import RecordFile, fingerprint, read_records, write_records
from .settings import VoteSettings
from .text import Text
from .voting import Ballot, Verdict, mean_agreements, teacher_weights, vote_on_spans, vote_on_trees


def read_ballots(paths: Iterable[Path]) -> Iterator[Ballot]:
    try:
        yield from zip(*map(read_extents, paths), strict=True)
    except InputError:
        raise
    except ValueError:
        listed = ", ".join(map(str, paths))
        raise InputError(f"One of {listed} lacks lines. Delete it, and train again.") from None


class Election:
    """`voters` are the files of trees for the text, by the name of who made them."""

    def __init__(self, text: Text, voters: Mapping[str, Path], settings: VoteSettings) -> None:
        self.text, self.voters, self.settings = text, voters, settings
        key = fingerprint([path.parent.name for path in voters.values()], settings.model_dump())
        self.folder = text.path.parent / "votes" / key

    def weights(self) -> dict[str, float]:
        path, settings = self.folder / "weights.jsonl", self.settings
        if not path.exists():
            weights = [1.0] * len(self.voters)
            if settings.method == "spans":
                agreements = mean_agreements(read_ballots(self.voters.values()), len(weights))
                weights = teacher_weights(agreements, settings.sharpness, settings.min_weight)
            write_records(path, zip(self.voters, weights, strict=True))
        return dict(read_records(path))

    def decide(
        self, lengths: Sequence[int], ballots: Sequence[Ballot], weights: Sequence[float]
    ) -> list[Verdict]:
        if self.settings.method == "trees":
            return [vote_on_trees(ballot) for ballot in ballots]
        return vote_on_spans(lengths, ballots, weights, self.text.stats.branching == "right")

    def silver(self) -> "Silver":
        path = self.folder / "silver.jsonl"
        if not path.exists():
            write_records(path, self._kept())
        return Silver(path)

    def _kept(self) -> Iterator[tuple[Sequence[str], list[tuple[int, int]]]]:
        weights, threshold = list(self.weights().values()), self.settings.threshold
        best = -1.0
        for chunk in chunks(zip(self.text, read_ballots(self.voters.values()), strict=True)):
            lines, ballots = zip(*chunk, strict=True)
            verdicts = self.decide([len(line) for line in lines], ballots, weights)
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


class Silver:
    def __init__(self, path: Path) -> None:
        self.key = path.parent.name
        self.lengths = np.fromiter((len(words) for words, _ in read_records(path)), dtype=np.int16)
        self._records = RecordFile(path)

    def fetch(self, indices: Iterable[int]) -> list[Sentence]:
        return [
            Sentence(tuple(words), Tree.unlabelled(len(words), map(tuple, extents)))
            for words, extents in self._records.fetch(indices)
        ]
