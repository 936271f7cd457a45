"""Runs ADUT from end to end: label, transform where that should pay, label again, and pool."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..errors import SettingError
from ..pipeline.labeller.ilp import decode_frame
from ..scoring.calibration import calibrated
from ..structures.frames import Frame, Query, RoleLabeller, ScoredFrame
from ..structures.lexicon.lookups import Lexicon
from ..structures.memo import Memo
from ..structures.spelling import Spelling
from ..structures.trees import Tree
from .bases import stored_parts
from .gate import Gate
from .guards import ask_base, run_transformation
from .phrases import Phrases
from .polls import Poll, Vote, Words, doubt
from .pooling import LogOddsPool, Mean
from .profile import Profile
from .projection import covered_words, project
from .protocol import as_base
from .respelling.language import SpellingTables
from .respelling.speller import Speller
from .transformations import RESPELL, find_transformation
from .transformations.words import KNOWN_WORD_COUNT
from .trust import trust_in
from .variants import Target, Variant

# Variants cost predicates times words, so the base alone answers for longer sentences.
MAX_SENTENCE_WORDS = 200
DEFAULT_MAX_VARIANTS = 24

# Returns one or more trees for each of the queries at these positions. It is called only if needed.
Analyser = Callable[[Sequence[int]], Sequence[Sequence[Tree]]]


@dataclass(slots=True)
class _Question:
    poll: Poll
    transformation: str
    variant: Variant
    position: int
    share: float


class Adut:
    """Labels sentences by pooling the base labeller's answers on them and on rewritten variants.

    Call `respelt` first. Settings left as None follow the profile. A given `min_doubt` replaces the
    gate: a frame is rewritten if the base expects at least that many errors in it.
    """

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
        spelling: SpellingTables | None = None,
    ) -> None:
        if max_variants < 0:
            raise SettingError(f"max_variants cannot be negative, but is {max_variants}.")
        tuning = profile.tuning
        names = tuning["transformations"] if transformations is None else transformations
        self.base, self.lexicon, self.profile = as_base(base), lexicon, profile
        self.transformations = {n: find_transformation(n) for n in names if n != RESPELL}
        self.speller: Speller | None = None
        if spelling and any(RESPELL in name.split("+") for name in names):
            self.speller = Speller(spelling, lexicon, self._base_knows)
        self.min_doubt: float = tuning["min_doubt"] if min_doubt is None else min_doubt
        self.gate = Gate(tuning["gate"] if min_doubt is None else {})
        self.weighted, self.max_variants, self.filtered = weighted, max_variants, filtered
        self._core_roles = Memo(self._allowed_core_roles)

    @cached_property
    def pooling(self) -> Mean:
        table = self.profile.tuning["pooling"] if self.weighted else {"mean": True}
        return Mean(table) if table.get("mean") else LogOddsPool(table)

    def respelt(self, query: Query, code: Container[int] = ()) -> tuple[Spelling, Query]:
        """Correct a query's spelling, and return the corrections and the corrected query."""
        spelling = self.speller(query.words, code) if self.speller else Spelling(query.words)
        if spelling.words is query.words:
            return spelling, query
        # A given predicate must keep its frame, even if it is only the end of a split word.
        if "" in [spelling.intended[at] for at in query.predicates or ()]:
            return Spelling(query.words), query
        predicates = query.predicates and tuple(map(spelling.position, query.predicates))
        tags = () if spelling.is_reshaped else query.tags
        return spelling, Query(spelling.words, predicates, tags, query.states)

    def label(self, queries: Sequence[Query], analyse: Analyser) -> list[tuple[Frame, ...]]:
        """Return each query's finished frames."""
        if not self.transformations:
            return self.label_alone(queries)
        polls = self.poll(queries, analyse)
        frames = iter(self.decide([poll for of_query in polls for poll in of_query]))
        return [
            self.base.finish(query, [next(frames) for _ in of_query])
            for query, of_query in zip(queries, polls, strict=True)
        ]

    def label_alone(self, queries: Sequence[Query]) -> list[tuple[Frame, ...]]:
        """Return the finished frames of the base, under the same constraints, with no variants."""
        scored = zip(queries, self._originals(queries), strict=True)
        return [self.base.finish(query, [*map(self.decode, frames)]) for query, frames in scored]

    def decide(self, polls: Sequence[Poll]) -> list[Frame]:
        """Pool each predicate's votes into its frame. With no votes, it is the base's own."""
        voted = [poll for poll in polls if poll.votes]
        scale, bar = self.pooling.scale, self.pooling.bar
        pooled = (self.decode(frame, bar) for frame in (self.pooling.pool(voted) if voted else ()))
        if scale:
            pooled = (calibrated(frame, *scale) for frame in pooled)
        return [next(pooled) if poll.votes else self.decode(poll.original) for poll in polls]

    def decode(self, frame: ScoredFrame, bar: float | None = None) -> Frame:
        return decode_frame(frame, self._core_roles[frame.roleset], bar or self._base_bar)

    @cached_property
    def _base_bar(self) -> float | None:
        """Return the probability that the base asks of a role, if it is a model that has one."""
        return next((part.get().bar for part in stored_parts(self.base)), None)

    def _base_knows(self, word: str) -> bool:
        is_common = self.profile.word_count(word) >= KNOWN_WORD_COUNT
        return is_common or any(part.knows(word) for part in stored_parts(self.base))

    def _allowed_core_roles(self, roleset: str) -> frozenset[str] | None:
        return None if self.base.is_undescribed(roleset) else self.lexicon.core_roles(roleset)

    def doubt(self, frame: ScoredFrame) -> float:
        return doubt(frame) if self.base.gives_probabilities else float("inf")

    def poll(self, queries: Sequence[Query], analyse: Analyser) -> list[list[Poll]]:
        """Label each query and its variants, and return the answers as one `Poll` a predicate."""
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
        """Yield the base's frames, with an empty one for a given predicate that it left out."""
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
        """Return the polls whose frames are uncertain, worst first, as variants are capped."""
        doubts = sorted((-self.doubt(poll.original), index) for index, poll in enumerate(polls))
        return [polls[index] for negated, index in doubts if -negated >= self.min_doubt]

    def _questions(self, words: Words, trees: Sequence[Tree], polls: list[Poll]) -> list[_Question]:
        """Return a sentence's variants that pass the gate and the filter, and fit under the cap."""
        questions = []
        linked = list(map(Phrases, trees))
        targets = [
            [
                Target(words, t.tree, f.predicate, f.roleset, self.lexicon, self.profile, t)
                for t in linked
            ]
            for f in (poll.original for poll in polls)
        ]
        readings = [(each[0], p.original.spans) for each, p in zip(targets, polls, strict=True)]
        trust = trust_in(readings, line) if (line := self.pooling.trust_line) else 0.0
        likelihood = Memo(self.profile.log_probability)
        # Predicates share a variant, and the sentence itself is free.
        verdicts: dict[Words, str | None] = {words: None}
        budget = self.max_variants
        for poll, own in zip(polls, targets, strict=True):
            poll.target, poll.trust = own[0], trust
            poll.tried = self.gate.choose(self.transformations, own[0], poll.original, trust)
            for question in self._proposals(own, poll):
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
        return questions

    def _proposals(self, targets: Sequence[Target], poll: Poll) -> list[_Question]:
        proposals: dict[tuple, _Question] = {}
        for name in poll.tried:
            for target in targets:
                for variant in run_transformation(name, self.transformations[name], target):
                    position = variant.position_of(target.predicate)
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
