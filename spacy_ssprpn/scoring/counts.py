"""Keeps the counts behind precision, recall and F1, and pairs gold with predicted sentences."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from ..errors import AnnotationError
from ..structures.sentences import Sentence


@dataclass(frozen=True)
class Counts:
    """Holds counts for precision, recall and F1, and supports `+`. Dividing by zero gives 0."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def matching(cls, gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> "Counts":
        """Count the items that gold and prediction share. An item may occur several times."""
        wanted, found = Counter(gold), Counter(predicted)
        return cls((wanted & found).total(), found.total(), wanted.total())

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


def pairs(
    gold: Iterable[Sentence], predicted: Iterable[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    for number, (wanted, found) in enumerate(zip_longest(gold, predicted), start=1):
        if wanted is None or found is None:
            side = "gold" if wanted is None else "predicted"
            raise AnnotationError(f"cannot score sentence {number}: the {side} sentences ran out")
        yield wanted, found


def require_same_length(gold: Sentence, predicted: Sentence) -> None:
    if len(gold) != len(predicted):
        raise AnnotationError(
            f"cannot score {quote(gold)}: it has {len(gold)} words and its prediction has "
            f"{len(predicted)}; predict from the gold tokens"
        )


def quote(sentence: Sentence) -> str:
    return repr(" ".join(sentence.words[:8]) + (" …" if len(sentence) > 8 else ""))
