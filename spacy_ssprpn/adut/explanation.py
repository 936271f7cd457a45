"""Explains why a frame came out as it did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..structures.frames import Argument, Frame, Query
from ..structures.spelling import Spelling
from .engine import MAX_SENTENCE_WORDS, Adut, Analyser
from .polls import Poll, Words
from .transformations import RESPELL


class Attempt(NamedTuple):
    """Describes one variant. `said` is its best frame, in the source's positions and labels."""

    transformation: str
    words: Words
    weight: float
    said: tuple[Argument, ...]


class Change(NamedTuple):
    """Describes an added or removed argument, and the transformations that it needed (`causes`)."""

    added: bool
    argument: Argument
    causes: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """Shows a frame `before` and `after` the transformations, and the steps in between.

    `passed_over` holds (transformation, words, why) for the variants that had no vote. `trust` was
    added to the log-odds of the base's own roles.
    """

    words: Words
    before: Frame
    after: Frame
    attempts: tuple[Attempt, ...]
    passed_over: tuple[tuple[str, Words, str], ...]
    changes: tuple[Change, ...]
    outcome: str
    trust: float = 0.0

    def __str__(self) -> str:
        lines = [
            f"{self.words[self.after.predicate]} ({self.after.roleset}): {self.outcome}",
            f"  base: {self._show(self.before.arguments)}",
        ]
        if self.trust:
            lines.append(f"  trust in the base, by its tags in this sentence: {self.trust:.1f}")
        for name, words, weight, said in self.attempts:
            text = "the same words" if words == self.words else " ".join(words)
            lines += [f"  {name} (weight {weight:.2f}): {text}", f"    {self._show(said)}"]
        for name, words, why in self.passed_over:
            lines.append(f"  {name} (not used, {why}): {' '.join(words)}")
        if self.attempts:
            lines.append(f"  answer: {self._show(self.after.arguments)}")
        for added, argument, causes in self.changes:
            cause = " and ".join(causes) or "several transformations, none of them essential"
            lines.append(f"  {'added' if added else 'removed'} {self._show([argument])} by {cause}")
        return "\n".join(lines)

    def _show(self, arguments: Sequence[Argument]) -> str:
        shown = [
            f"[{label} {score:.2f}: {' '.join(self.words[start:end])}]"
            for start, end, label, score in arguments
        ]
        return " ".join(shown) or "no arguments"


class Explainer:
    """Labels one sentence again, for the query's predicates, and keeps every step.

    `query` is about the intended words of `spelling`. With `are_found`, the frames are finished as
    they are when the base has found the predicates itself.
    """

    def __init__(
        self, adut: Adut, spelling: Spelling, query: Query, analyse: Analyser, are_found: bool
    ) -> None:
        self._adut, self._spelling, self._query = adut, spelling, query
        (polls,) = adut.poll([query], analyse)
        whole = query._replace(predicates=None) if are_found else query
        self._polls = {poll.original.predicate: poll for poll in polls}
        self._after = self._finished(whole, adut.decide(polls))
        self._alone = self._finished(whole, [adut.decode(poll.original) for poll in polls])

    def explain(self, predicate: int) -> Explanation:
        """Explain the frame of the written word at this position."""
        adut, spelling = self._adut, self._spelling
        poll = self._polls[spelling.position(predicate)]
        before, after = self._alone[predicate], self._after[predicate]
        names = dict.fromkeys(vote.transformation for vote in poll.votes)
        fewer = [
            replace(poll, votes=[v for v in poll.votes if v.transformation != n]) for n in names
        ]
        without = dict(zip(names, map(self._written, adut.decide(fewer)), strict=True))
        attempts = []
        for vote in poll.votes:
            said = self._written(adut.decode(replace(poll.original, spans=vote.spans))).arguments
            attempts.append(Attempt(*vote[:2], adut.pooling.weight(poll, vote), said))
        if spelling.words != spelling.written:
            attempts.insert(0, Attempt(RESPELL, spelling.words, 1.0, before.arguments))
            query = Query(spelling.written, (predicate,))
            before = without[RESPELL] = adut.label_alone([query])[0][0]
        changes = tuple(
            Change(added, argument, _causes(without, argument, added, self._alone[predicate]))
            for added, has, lacks in ((False, before, after), (True, after, before))
            for argument in has.arguments
            if not _holds(lacks, argument)
        )
        if attempts:
            is_same = not changes and before.roleset == after.roleset
            outcome = f"{'unchanged' if is_same else 'changed'} by the variants"
        else:
            outcome = _why_untransformed(adut, spelling.words, poll)
        steps = tuple(attempts), tuple(poll.passed_over), changes
        return Explanation(spelling.written, before, after, *steps, outcome, poll.trust)

    def _finished(self, query: Query, frames: Sequence[Frame]) -> dict[int, Frame]:
        """Return the frames as a Doc would hold them, by their predicates."""
        finished = self._spelling.written_frames(self._adut.base.finish(query, frames))
        return {frame.predicate: frame for frame in finished}

    def _written(self, frame: Frame) -> Frame:
        finished = self._finished(self._query._replace(predicates=(frame.predicate,)), [frame])
        return next(iter(finished.values()), frame)


def _causes(without: dict[str, Frame], argument: Argument, added: bool, alone: Frame) -> Words:
    """Name the transformations without which a change would not be made."""
    names = [name for name, frame in without.items() if _holds(frame, argument) != added]
    return tuple(name for name in names if name != RESPELL or _holds(alone, argument) == added)


def _holds(frame: Frame, argument: Argument) -> bool:
    return any(other[:3] == argument[:3] for other in frame.arguments)


def _why_untransformed(adut: Adut, words: Words, poll: Poll) -> str:
    if not adut.transformations:
        return "no word needed respelling" if adut.speller else "no transformation is switched on"
    if len(words) > MAX_SENTENCE_WORDS:
        return f"not transformed, as the sentence has over {MAX_SENTENCE_WORDS} words"
    if (doubt := adut.doubt(poll.original)) < adut.min_doubt:
        return f"not transformed, as the base was sure (doubt {doubt:.2f} < {adut.min_doubt:g})"
    if not poll.tried:
        return "not transformed, as the gate expects no transformation to pay"
    return "no transformation gave a usable variant"
