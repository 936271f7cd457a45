"""Defines the kinds of doubt that a sentence can cast on whether an event happened."""

from typing import NamedTuple

from ...structures.nodes import Node
from ...structures.trees import Extent

# The doubts are bits of a plain integer, which is many times faster than an enum.Flag.
OPEN = 1  # it is asked, ordered, supposed, wanted or denied
REPORTED = 2  # it is somebody's claim
CONDITIONAL = 4  # it depends on a condition
UNLIKELY = 8  # the rules guess that it is not so, and the model may overrule them
LIKELY = 16  # the rules guess that it is so, and the model may overrule them
GENERIC = 32  # it is taken for granted, but may only describe what a rule is about


class Stance(NamedTuple):
    """Holds how a text presents an event: its doubts, who claims it, and on what condition.

    `governor` is the word that the stance was inherited from.
    """

    doubts: int = 0
    source: Extent | None = None
    condition: Extent | None = None
    governor: Node | None = None

    def plus(self, doubts: int) -> "Stance":
        """Return the stance with more doubts."""
        return Stance(self.doubts | doubts, self.source, self.condition, self.governor)
