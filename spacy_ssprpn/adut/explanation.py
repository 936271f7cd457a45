"""Why a frame came out as it did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..structures.frames import Argument, Frame
from .engine import MAX_SENTENCE_WORDS, Adut
from .polls import Poll, Words


class Attempt(NamedTuple):
    """One variant. `said` is its own best frame, in the source's positions and labels."""

    transformation: str
    words: Words
    weight: float
    said: tuple[Argument, ...]


class Change(NamedTuple):
    """`causes` are the transformations without any one of which the change would not be made."""

    added: bool
    argument: Argument
    causes: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """`passed_over` holds (transformation, words, why) for the variants that had no vote.

    `trust` was added to the log-odds of the base's own roles.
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


def explain(adut: Adut, words: Words, poll: Poll) -> Explanation:
    original, votes = poll.original, poll.votes
    names = list(dict.fromkeys(vote.transformation for vote in votes))
    lacking = [[vote for vote in votes if vote.transformation != name] for name in names]
    before = adut.decode(original)
    after, *others = adut.decide([replace(poll, votes=some) for some in (votes, *lacking)])
    without = dict(zip(names, others, strict=True))
    attempts = tuple(
        Attempt(
            vote.transformation,
            vote.words,
            adut.pooling.weight(poll, vote),
            adut.decode(replace(original, spans=vote.spans)).arguments,
        )
        for vote in votes
    )
    changes = tuple(
        Change(
            added,
            argument,
            tuple(name for name, frame in without.items() if _holds(frame, argument) != added),
        )
        for added, has, lacks in ((False, before, after), (True, after, before))
        for argument in has.arguments
        if not _holds(lacks, argument)
    )
    outcome = "changed by the variants" if changes else _why_unchanged(adut, words, poll)
    passed_over = tuple(poll.passed_over)
    return Explanation(words, before, after, attempts, passed_over, changes, outcome, poll.trust)


def _holds(frame: Frame, argument: Argument) -> bool:
    return any(other[:3] == argument[:3] for other in frame.arguments)


def _why_unchanged(adut: Adut, words: Words, poll: Poll) -> str:
    if poll.votes:
        return "unchanged by the variants"
    if not adut.transformations:
        return "no transformation is switched on"
    if len(words) > MAX_SENTENCE_WORDS:
        return f"not transformed, as the sentence has over {MAX_SENTENCE_WORDS} words"
    if (doubt := adut.doubt(poll.original)) < adut.min_doubt:
        return f"not transformed, as the base was sure (doubt {doubt:.2f} < {adut.min_doubt:g})"
    if not poll.tried:
        return "not transformed, as the gate expects no transformation to pay"
    return "no transformation gave a usable variant"
