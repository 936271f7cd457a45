"""Finds the trees that ADUT's transformations work on: the Doc's own, or those of its parsers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.tokens import Token

from ..annotations.sentences import DocSentence
from ..errors import SettingError
from ..pipeline.components.weights import Weights
from ..pipeline.parser.model import Parser
from ..structures.frames import Query
from ..structures.trees import UNLABELLED, Tree
from .dependencies import tree_from_dependencies


@dataclass
class TreeFinder:
    """Returns trees for queries, as an `Analyser`. `fallback` parses those with no labelled tree.

    A sentence is None if respelling has split or joined words, so that its tree no longer fits.
    """

    sentences: Sequence[DocSentence | None]
    queries: Sequence[Query]
    fallback: Weights[Parser] | None
    others: Sequence[Weights[Parser]]
    dependencies: bool
    trees: dict[int, Tree] = field(default_factory=dict)

    def __call__(self, indices: Sequence[int]) -> list[list[Tree]]:
        self.find(indices)
        others = [parser.ready().parse(self._words(indices)) for parser in self.others]
        analyses = [
            [self.trees[k], *rest] if k in self.trees else rest
            for k, *rest in zip(indices, *others, strict=True)
        ]
        if not all(analyses):
            raise SettingError(
                "adut_srl needs labelled trees, and the bundled parser is English. Put your own "
                "ss_prpn_parser before it, or name one in `parsers`."
            )
        for index, found in zip(indices, analyses, strict=True):
            if self.dependencies and (tokens := self.sentences[index]) and tokens[0].dep:
                found.append(_dependency_tree(tokens, found[0].tags))
        return analyses

    def find(self, indices: Sequence[int]) -> None:
        for index in indices:
            sentence = self.sentences[index]
            tree = sentence.stored_tree if sentence and index not in self.trees else None
            if tree and tree.tags[0] != UNLABELLED:
                self.trees[index] = tree
        missing = [index for index in indices if index not in self.trees]
        if missing and self.fallback:
            states = [self.queries[index].states for index in missing]
            parsed = self.fallback.ready().parse(self._words(missing), states=states)
            self.trees.update(zip(missing, parsed, strict=True))

    def _words(self, indices: Sequence[int]) -> list[tuple[str, ...]]:
        return [self.queries[index].words for index in indices]


def _dependency_tree(tokens: Sequence[Token], tags: Sequence[str]) -> Tree:
    """Return the phrases of a dependency parse. A word under a space token becomes a root."""
    position = {token.i: index for index, token in enumerate(tokens)}
    heads = [position.get(token.head.i, index) for index, token in enumerate(tokens)]
    return tree_from_dependencies(heads, [token.dep_ for token in tokens], tags)
