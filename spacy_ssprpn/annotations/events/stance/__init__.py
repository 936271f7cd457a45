"""Whether a sentence presents a predicate as so, as somebody's claim, or as neither.

The stance covers the predicate together with its own negation and modal: "she did not sign" and
"she may sign" are asserted, and "if she signs" is not.
"""

from .context import Stances
from .moods import Stance

__all__ = ["Stance", "Stances"]
