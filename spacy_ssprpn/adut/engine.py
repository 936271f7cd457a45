"""ADUT from end to end: label, transform where that should pay, label again, pool."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..errors import SettingError
from ..pipeline.labeller.ilp import decode_frame
from ..scoring.calibration import calibrated
from ..structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from ..structures.lexicon.lookups import Lexicon
from ..structures.memo import Memo
from ..structures.trees import Tree
from .combination import Vote, doubt
from .gate import Gate
from .guards import ask_base, run_transformation
from .phrases import Analysis
from .polls import Poll, Words
from .pooling import LogOddsPool, Mean, Pooling
from .profile import Profile
from .projection import covered_words, project
from .protocol import as_base
from .transformations import find_transformation
from .variants import Target, Variant

# Variants cost predicates times words, so the base alone answers for longer sentences.
MAX_SENTENCE_WORDS = 200
DEFAULT_MAX_VARIANTS = 24

# The trees of the queries at these positions, one or more each. Called only where needed.
Analyser = Callable[[Sequence[int]], Sequence[Sequence[Tree]]]


@dataclass(slots=True)
class _Question:
    poll: Poll
    transformation: str
    variant: Variant
    position: int
    share: float


class Adut:
    """Settings left as `None` follow the profile. A given `min_doubt` takes the gate's place."""

    def __init__(
        self,
        base: RoleLabeller,
        lexicon: Lexicon,
        profile: Profile,
        transformations: Sequence[str] | None = None,
        *,
        weighted: bool = True,
        min_doubt: float | None = None,
        max_variants: int = DEFAULT_MAX_VARIANTS,
        filtered: bool = True,
    ) -> None:
        if max_variants < 0:
            raise SettingError(f"max_variants cannot be negative, but is {max_variants}.")
        tuning = profile.table("tuning")
        names = tuning["transformations"] if transformations is None else transformations
        self.base, self.lexicon, self.profile = as_base(base), lexicon, profile
        self.transformations = {name: find_transformation(name) for name in names}
        self.min_doubt: float = tuning["min_doubt"] if min_doubt is None else min_doubt
        self.gate = Gate(tuning.get("gate", {}) if min_doubt is None else {})
        self.pooling: Pooling = Mean(tuning.get("weights", {}) if weighted else {})
        if weighted and "pooling" in tuning:
            self.pooling = LogOddsPool(tuning["pooling"])
        self.max_variants = max_variants
        self.filtered = filtered
        self._core_roles = Memo(self._allowed_core_roles)

    def label(self, queries: Sequence[Query], analyse: Analyser) -> list[tuple[Frame, ...]]:
        if not self.transformations:
            scored = zip(queries, self._originals(queries), strict=True)
            return [
                self.base.finish(query, [*map(self.decode, frames)]) for query, frames in scored
            ]
        polls = self.poll(queries, analyse)
        frames = iter(self.decide([poll for of_query in polls for poll in of_query]))
        return [
            self.base.finish(query, [next(frames) for _ in of_query])
            for query, of_query in zip(queries, polls, strict=True)
        ]

    def decide(self, polls: Sequence[Poll]) -> list[Frame]:
        """Without a vote, a frame is the base's own."""
        voted = [poll for poll in polls if poll.votes]
        scale, bar = self.pooling.scale, self.pooling.bar
        pooled = (self.decode(frame, bar) for frame in (self.pooling.pool(voted) if voted else ()))
        if scale:
            pooled = (calibrated(frame, *scale) for frame in pooled)
        return [next(pooled) if poll.votes else self.decode(poll.original) for poll in polls]

    def decode(self, frame: ScoredFrame, bar: float | None = None) -> Frame:
        return decode_frame(frame, self._core_roles[frame.roleset], bar)

    def _allowed_core_roles(self, roleset: str) -> frozenset[str] | None:
        return None if self.base.is_undescribed(roleset) else self.lexicon.core_roles(roleset)

    def doubt(self, frame: ScoredFrame) -> float:
        return doubt(frame) if self.base.gives_probabilities else float("inf")

    def poll(self, queries: Sequence[Query], analyse: Analyser) -> list[list[Poll]]:
        """For each query one poll a predicate."""
        polls = [list(map(Poll, frames)) for frames in self._originals(queries)]
        unsure = {
            index: doubtful
            for index, query in enumerate(queries)
            if self.transformations and len(query.words) <= MAX_SENTENCE_WORDS
            if (doubtful := self._doubtful(polls[index]))
        }
        if unsure:
            questions = [
                self._questions(queries[index].words, trees, doubtful)
                for (index, doubtful), trees in zip(unsure.items(), analyse([*unsure]), strict=True)
            ]
            self._collect_votes([queries[index].words for index in unsure], questions)
        return polls

    def _originals(self, queries: Sequence[Query]) -> Iterator[list[ScoredFrame]]:
        """The base's frames, with an empty one for a given predicate that it left out."""
        for query, frames in zip(queries, ask_base(self.base, queries), strict=True):
            if query.predicates is None:
                yield frames
            else:
                found = {frame.predicate: frame for frame in frames}
                yield [
                    found.get(at) or ScoredFrame(at, f"{query.words[at].lower()}.XX", {})
                    for at in query.predicates
                ]

    def _doubtful(self, polls: Sequence[Poll]) -> list[Poll]:
        """The most doubtful first, so that the cap on variants cuts where it matters least."""
        doubts = sorted((-self.doubt(poll.original), index) for index, poll in enumerate(polls))
        return [polls[index] for negated, index in doubts if -negated >= self.min_doubt]

    def _questions(self, words: Words, trees: Sequence[Tree], polls: list[Poll]) -> list[_Question]:
        """The variants of one sentence that pass the gate and the filter, and fit under the cap."""
        questions = []
        analyses = list(map(Analysis, trees))
        likelihood = Memo(self.profile.log_probability)
        # Predicates share a variant, and the sentence itself is free.
        verdicts: dict[Words, str | None] = {words: None}
        budget = self.max_variants
        for poll in polls:
            for question in self._proposals(words, analyses, poll):
                proposed = question.variant.words
                if proposed not in verdicts:
                    if self.filtered and likelihood[proposed] <= likelihood[words]:
                        verdicts[proposed] = "no closer to the training data"
                    else:
                        verdicts[proposed] = None if budget > 0 else "past max_variants"
                        budget -= 1
                if reason := verdicts[proposed]:
                    poll.passed_over.append((question.transformation, proposed, reason))
                else:
                    questions.append(question)
        trust = self.pooling.trust(polls)
        for poll in polls:
            poll.trust = trust
        return questions

    def _proposals(self, words: Words, analyses: Sequence[Analysis], poll: Poll) -> list[_Question]:
        predicate, roleset = poll.original.predicate, poll.original.roleset
        targets = [
            Target(words, each.tree, predicate, roleset, self.lexicon, self.profile, each)
            for each in analyses
        ]
        poll.target = targets[0]
        poll.tried = self.gate.choose(self.transformations, poll.target, poll.original)
        proposals: dict[tuple, _Question] = {}
        for name in poll.tried:
            for target in targets:
                for variant in run_transformation(name, self.transformations[name], target):
                    position = variant.position_of(predicate)
                    if position is not None:
                        key = name, variant.words, variant.origins, *variant.roles.items()
                        question = _Question(poll, name, variant, position, 0.0)
                        proposals.setdefault(key, question).share += 1 / len(targets)
        return list(proposals.values())

    def _collect_votes(self, sources: list[Words], questions: list[list[_Question]]) -> None:
        """Label all new variants in one call, each once for all the predicates that want it."""
        wanted: dict[tuple[int, Words], set[int]] = {}
        for index, asked in enumerate(questions):
            for question in asked:
                if not _is_original(question, sources[index]):
                    wanted.setdefault((index, question.variant.words), set()).add(question.position)
        queries = [Query(words, tuple(sorted(at))) for (_, words), at in wanted.items()]
        answers = ask_base(self.base, queries, [sources[index] for index, _ in wanted])
        frames = {
            (*key, frame.predicate): frame
            for key, answer in zip(wanted, answers, strict=True)
            for frame in answer
        }
        for index, asked in enumerate(questions):
            for question in asked:
                poll, name, variant = question.poll, question.transformation, question.variant
                frame: ScoredFrame | None = poll.original
                if not _is_original(question, sources[index]):
                    frame = frames.get((index, variant.words, question.position))
                if frame is None:
                    poll.passed_over.append((name, variant.words, "the base found no predicate"))
                    continue
                spans = project(variant, frame.spans, poll.original.predicate)
                covered = covered_words(variant)
                poll.votes.append(Vote(name, variant.words, spans, covered, question.share))


def _is_original(question: _Question, source: Words) -> bool:
    same_predicate = question.position == question.poll.original.predicate
    return same_predicate and question.variant.words == source
