"""ADUT from end to end: label, transform where the base is unsure, label again, combine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache

from ..decoding.roles import decode_frame
from ..errors import SettingError
from ..lexicon.lookups import Lexicon
from ..structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from ..structures.trees import Tree
from .combination import Vote, combine, doubt
from .guards import ask_base, run_transformation
from .profile import Profile
from .projection import covered_words, project
from .transformations import find_transformation
from .variants import Target, Variant

# Variants cost predicates times words, so the base alone answers for longer sentences.
MAX_SENTENCE_WORDS = 200
DEFAULT_MAX_VARIANTS = 24

Words = tuple[str, ...]
# The trees of the queries at these positions, one or more each. Called only where needed.
Analyser = Callable[[Sequence[int]], Sequence[Sequence[Tree]]]


@dataclass
class Poll:
    """All that was said about one predicate. `passed_over` holds (transformation, words, why)."""

    original: ScoredFrame
    votes: list[Vote] = field(default_factory=list)
    passed_over: list[tuple[str, Words, str]] = field(default_factory=list)


@dataclass
class _Question:
    poll: Poll
    transformation: str
    variant: Variant
    position: int
    share: float


class Adut:
    """Settings left as `None` take the value that the profile was tuned to."""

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
        self.base, self.lexicon, self.profile = base, lexicon, profile
        self.transformations = {name: find_transformation(name) for name in names}
        self.weights: dict[str, float] = tuning["weights"] if weighted else {}
        self.min_doubt: float = tuning["min_doubt"] if min_doubt is None else min_doubt
        self.max_variants = max_variants
        self.filtered = filtered

    def with_base(self, base: RoleLabeller) -> "Adut":
        engine = copy(self)
        engine.base = base
        return engine

    def label(self, queries: Sequence[Query], analyse: Analyser) -> list[tuple[Frame, ...]]:
        """A base with a `finish` method has the last word on each sentence's frames."""
        finish = getattr(self.base, "finish", lambda query, frames: tuple(frames))
        return [
            finish(query, [self.decide(poll.original, poll.votes) for poll in polls])
            for query, polls in zip(queries, self.poll(queries, analyse), strict=True)
        ]

    def decide(
        self,
        original: ScoredFrame,
        votes: Sequence[Vote],
        weights: Mapping[str, float] | None = None,
    ) -> Frame:
        combined = combine(original, votes, self.weights if weights is None else weights)
        # The lexicon cannot know the roles of a sense that only the base has learnt.
        is_free = getattr(self.base, "is_undescribed", lambda roleset: False)(original.roleset)
        return decode_frame(
            combined, None if is_free else self.lexicon.core_roles(original.roleset)
        )

    def doubt(self, frame: ScoredFrame) -> float:
        """A base that gives bare labels cannot tell where it is unsure, so it always may be."""
        return doubt(frame) if getattr(self.base, "gives_probabilities", True) else float("inf")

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
        """The variants of one sentence that pass the filter and fit under the cap."""
        questions = []
        likelihood = cache(self.profile.log_probability)
        # Predicates share a variant, and the sentence itself is free.
        verdicts: dict[Words, str | None] = {words: None}
        budget = self.max_variants
        for poll in polls:
            for question in self._proposals(words, trees, poll):
                proposed = question.variant.words
                if proposed not in verdicts:
                    if self.filtered and likelihood(proposed) <= likelihood(words):
                        verdicts[proposed] = "no closer to the training data"
                    else:
                        verdicts[proposed] = None if budget > 0 else "past max_variants"
                        budget -= 1
                if reason := verdicts[proposed]:
                    poll.passed_over.append((question.transformation, proposed, reason))
                else:
                    questions.append(question)
        return questions

    def _proposals(self, words: Words, trees: Sequence[Tree], poll: Poll) -> list[_Question]:
        predicate, roleset = poll.original.predicate, poll.original.roleset
        targets = [
            Target(words, tree, predicate, roleset, self.lexicon, self.profile) for tree in trees
        ]
        proposals: dict[tuple, _Question] = {}
        for name, transformation in self.transformations.items():
            for target in targets:
                for variant in run_transformation(name, transformation, target):
                    position = variant.position_of(predicate)
                    if position is not None:
                        key = name, variant.words, variant.origins, *variant.roles.items()
                        question = _Question(poll, name, variant, position, 0.0)
                        proposals.setdefault(key, question).share += 1 / len(trees)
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
                frame = frames.get((index, variant.words, question.position))
                if _is_original(question, sources[index]):
                    frame = poll.original
                if frame is None:
                    poll.passed_over.append((name, variant.words, "the base found no predicate"))
                    continue
                spans = project(variant, frame.spans, poll.original.predicate)
                covered = covered_words(variant)
                poll.votes.append(Vote(name, variant.words, spans, covered, question.share))


def _is_original(question: _Question, source: Words) -> bool:
    same_predicate = question.position == question.poll.original.predicate
    return same_predicate and question.variant.words == source
