"""Passes stances (the doubts that an event happened) from a word down to its dependents.

A stance covers a predicate together with its own negation and modal, so "she did not sign" and "she
may sign" have no doubts, and "if she signs" is open.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

from ...structures.frames import Frame
from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.heads import content_of
from ..phrases.syntax import VERBS, Syntax
from .attitudes import Attitude, attitude
from .conditions import loose_condition
from .doubts import LIKELY, OPEN, REPORTED, UNLIKELY, Stance
from .negation import NEGATIVE_WORDS, is_negated
from .predication import Predications


class Stances:
    """Computes the `Stance` of any word of a sentence with `rule`, and caches it."""

    def __init__(
        self, syntax: Syntax, frames: Sequence[Frame], rule: Callable[["Stances", Node], Stance]
    ) -> None:
        self._rule = rule
        self.predications = Predications(syntax)
        self.frames = {frame.predicate: frame for frame in frames}
        self.syntax = syntax
        self._stances: dict[Node, Stance] = {}
        self._has_negation = not NEGATIVE_WORDS.isdisjoint(syntax.words)

    def of(self, word: Node) -> Stance:
        """Return the stance of a verb, noun or adjective."""
        if word not in self._stances:
            self._stances[word] = Stance()  # ends the search if two words govern each other
            self._stances[word] = self._rule(self, word)
        return self._stances[word]

    def is_negated(self, word: Node) -> bool:
        """Tell whether a negative word applies to this one."""
        return self._has_negation and is_negated(self.syntax, self.predications[word])

    def speaker(self, word: Node) -> Extent | None:
        """Return the words that name who speaks or thinks in a verb or noun of reporting."""
        frame, predication = self.frames.get(word.start), self.predications[word]
        for start, end, label, _ in frame.arguments if frame else ():
            if label == "ARG0":
                return content_of(self.syntax, start, end)
        is_active = word.label in VERBS and word.label != "VBN"
        return predication.subject.extent if predication.subject and is_active else None

    @cached_property
    def loose_condition(self) -> Node | None:
        return loose_condition(self.syntax)

    def under(self, governor: Node, to_infinitive: bool = False) -> Stance:
        """Return the stance of a word's complement."""
        kind = attitude(governor, to_infinitive)
        if kind is Attitude.PRESUPPOSES:
            return Stance(LIKELY)
        if kind is None:
            return self.alongside(governor).plus(UNLIKELY)
        if kind is Attitude.SUSPENDS or self.is_negated(governor) != (kind is Attitude.EXCLUDES):
            return self.alongside(governor).plus(OPEN)
        return self.reported(governor) if kind is Attitude.REPORTS else self.alongside(governor)

    def granted(self, governor: Node, doubts: int) -> Stance:
        """Return the stance of a presupposed clause, which holds even if its governor does not.

        It is still part of what the governor's speaker says.
        """
        outer = self.of(governor)
        return Stance(doubts | outer.doubts & REPORTED, outer.source)

    def reported(self, governor: Node) -> Stance:
        subject = self.predications[governor].subject
        is_writer = subject and self.syntax.text(subject) == "i"
        if is_writer and governor.word in ("say", "tell", "assure", "add", "mention", "report"):
            return Stance(LIKELY)  # "I can tell you that it works" is the writer's own word
        doubts, source, condition, _ = self.alongside(governor)
        return Stance(doubts & ~LIKELY | REPORTED, self.speaker(governor) or source, condition)

    def alongside(self, governor: Node) -> Stance:
        """Return the stance of what happens whenever the governor's event does."""
        doubts, source, condition, _ = self.of(governor)
        doubts |= OPEN if self.predications[governor].modal else LIKELY
        return Stance(doubts, source, condition, governor)
