"""Sets up labelled sentences for fitting and measuring ADUT, with given predicates and parses."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import InputError
from ...scoring.counts import Counts
from ...scoring.roles import score_frame
from ...structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from ...structures.sentences import Sentence
from ...structures.trees import Tree
from ..bases import CombinedLabeller
from ..engine import Adut
from ..phrases import Phrases, construction_of
from ..polls import Poll

Parse = Callable[[Sequence[tuple[str, ...]]], list[Tree]]


class Case(NamedTuple):
    """Pairs the votes on one predicate with its gold frame."""

    poll: Poll
    gold: Frame

    def with_votes_of(self, names: Iterable[str]) -> "Case":
        poll, wanted = self.poll, set(names)
        votes = [vote for vote in poll.votes if vote.transformation in wanted]
        return Case(Poll(poll.original, votes, [], poll.target), self.gold)


@dataclass(frozen=True)
class Sample:
    """Holds the sentences of a corpus that have a predicate. Their `trees` are never gold."""

    name: str
    queries: list[Query]
    gold: list[tuple[Frame, ...]]
    trees: list[Tree]

    @classmethod
    def of(cls, name: str, sentences: Iterable[Sentence], parse: Parse) -> "Sample":
        kept = [(sentence.words, sentence.frames) for sentence in sentences if sentence.frames]
        if not kept:
            raise InputError(f"{name} has no frames; see `spacy-ssprpn convert`")
        queries = [Query(words, tuple(f.predicate for f in frames)) for words, frames in kept]
        return cls(name, queries, [frames for _, frames in kept], parse([w for w, _ in kept]))

    def __len__(self) -> int:
        return len(self.queries)

    def __getitem__(self, part: slice) -> "Sample":
        return Sample(self.name, self.queries[part], self.gold[part], self.trees[part])

    @property
    def words(self) -> int:
        return sum(len(query.words) for query in self.queries)

    def sentences(self) -> list[Sentence]:
        rows = zip(self.queries, self.trees, self.gold, strict=True)
        return [Sentence(query.words, tree, frames) for query, tree, frames in rows]

    def analyse(self, indices: Sequence[int]) -> list[list[Tree]]:
        return [[self.trees[index]] for index in indices]

    def cases(self, adut: Adut) -> list[Case]:
        rows = zip(adut.poll(self.queries, self.analyse), self.gold, strict=True)
        return [Case(*pair) for polls, gold in rows for pair in zip(polls, gold, strict=True)]

    def scores(self, frames: Sequence[Sequence[Frame]]) -> Iterator[tuple[Tree, Frame, Counts]]:
        """Yield each gold frame with its tree, and the score of the frame found for it."""
        for tree, wanted, found in zip(self.trees, self.gold, frames, strict=True):
            for gold, frame in zip(wanted, found, strict=True):
                yield tree, gold, score_frame(gold, frame)

    def by_construction(self, frames: Sequence[Sequence[Frame]]) -> dict[str, Counts]:
        """Return the scores in each construction, starting where there are most errors."""
        totals: defaultdict[str, Counts] = defaultdict(Counts)
        for tree, gold, counts in self.scores(frames):
            totals[construction_of(Phrases(tree).path_to(gold.predicate))] += counts
        return dict(sorted(totals.items(), key=lambda pair: -errors_in(pair[1])))


def errors_in(counts: Counts) -> int:
    """Count the missed and the excess arguments."""
    return counts.gold + counts.predicted - 2 * counts.correct


class RememberingBase(CombinedLabeller):
    """Caches a labeller's frames, so that each given predicate of a sentence is labelled once."""

    def __init__(self, labeller: RoleLabeller) -> None:
        super().__init__([labeller])
        self.name = self.bases[0].name
        self._frames: dict[tuple[tuple[str, ...], int], ScoredFrame | None] = {}

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        keys = [[(query.words, at) for at in query.predicates or ()] for query in queries]
        new = [k for k, asked in enumerate(keys) if not all(map(self._frames.__contains__, asked))]
        answers = self.bases[0].label([queries[k] for k in new]) if new else []
        for k, frames in zip(new, answers, strict=True):
            self._frames |= dict.fromkeys(keys[k])
            self._frames |= {(queries[k].words, frame.predicate): frame for frame in frames}
        return [[frame for key in asked if (frame := self._frames[key])] for asked in keys]
