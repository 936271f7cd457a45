"""Gold sentences set up for measuring ADUT: predicates given, phrases from a parser."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ...errors import InputError
from ...structures.frames import Frame, Query
from ...structures.sentences import Sentence
from ...structures.trees import Tree

Parse = Callable[[Sequence[tuple[str, ...]]], list[Tree]]


@dataclass(frozen=True)
class Sample:
    """The sentences of a corpus that have a predicate. `trees` are predicted, never gold."""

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

    def analyse(self, indices: Sequence[int]) -> list[list[Tree]]:
        return [[self.trees[index]] for index in indices]
