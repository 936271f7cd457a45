"""The trees that ADUT's transformations work on: the Doc's own, or those of its parsers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.tokens import Token

from ..annotations.segmentation import DocSentence
from ..annotations.store import read_tree
from ..errors import SettingError
from ..pipeline.components.weights import Weights
from ..pipeline.parser.model import Parser
from ..structures.frames import Query
from ..structures.trees import UNLABELLED, Tree
from .dependencies import tree_from_dependencies


@dataclass
class TreeFinder:
    """An `Analyser` for these sentences. `fallback` parses those without a labelled tree."""

    sentences: Sequence[DocSentence]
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
            if self.dependencies and self.sentences[index][0].dep:
                found.append(dependency_tree(self.sentences[index], found[0].tags))
        return analyses

    def find(self, indices: Sequence[int]) -> None:
        for index in indices:
            tree = None if index in self.trees else read_tree(self.sentences[index])
            if tree and tree.tags[0] != UNLABELLED:
                self.trees[index] = tree
        missing = [index for index in indices if index not in self.trees]
        if missing and self.fallback:
            states = [self.queries[index].states for index in missing]
            parsed = self.fallback.ready().parse(self._words(missing), states=states)
            self.trees.update(zip(missing, parsed, strict=True))

    def _words(self, indices: Sequence[int]) -> list[tuple[str, ...]]:
        return [self.queries[index].words for index in indices]


def dependency_tree(tokens: Sequence[Token], tags: Sequence[str]) -> Tree:
    """The phrases of a sentence's dependency parse. A word under a space token becomes a root."""
    position = {token.i: index for index, token in enumerate(tokens)}
    heads = [position.get(token.head.i, index) for index, token in enumerate(tokens)]
    return tree_from_dependencies(heads, [token.dep_ for token in tokens], tags)
