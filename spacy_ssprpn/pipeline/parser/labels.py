"""Numbers the tags, label chains and function tags that a parser can give."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...structures.trees import UNLABELLED, Tree


class TreeLabels:
    """Lists a parser's labels. Chain 0 means no phrase, and function 0 means no function tag."""

    def __init__(
        self,
        chains: Iterable[Sequence[str]],
        tags: Iterable[str],
        functions: Iterable[Sequence[str]],
    ) -> None:
        self.chains: list[tuple[str, ...]] = [(), *map(tuple, chains)]
        self.functions: list[tuple[str, ...]] = [(), *map(tuple, functions)]
        self.tags = list(tags)
        self.phrases = list(dict.fromkeys(label for chain in self.chains for label in chain))
        self.chain_ids, self.function_ids = _numbered(self.chains), _numbered(self.functions)
        self.tag_ids, self.phrase_ids = _numbered(self.tags), _numbered(self.phrases)
        # [chains without the empty one, phrases]: 1 where the chain has the label
        self.chain_holds = np.array(
            [[label in chain for label in self.phrases] for chain in self.chains[1:]], np.float32
        )
        # [chains without the empty one, longest chain]: each chain's phrases, and then -1
        self.chain_phrases = np.full((len(self.chains) - 1, max(map(len, self.chains))), -1)
        for row, chain in zip(self.chain_phrases, self.chains[1:], strict=True):
            row[: len(chain)] = [self.phrase_ids[label] for label in chain]

    @property
    def labelled(self) -> bool:
        return len(self.chains) > 1

    @property
    def has_functions(self) -> bool:
        return len(self.functions) > 1

    def settings(self) -> dict[str, Any]:
        return {
            "chains": [list(chain) for chain in self.chains[1:]],
            "tags": self.tags,
            "functions": [list(function) for function in self.functions[1:]],
        }

    def extended(self, trees: Sequence[Tree]) -> "TreeLabels":
        """Return the labels with what is new in `trees` at the end, so that no number changes."""
        chains = Counter(chain for tree in trees for chain in tree.chains().values())
        if not self.labelled and set(chains) == {(UNLABELLED,)}:
            chains.clear()
        functions = Counter(function for tree in trees for function in tree.functions or ())
        tags = sorted({tag for tree in trees for tag in tree.tags})
        return TreeLabels(
            list(dict.fromkeys([*self.chains, *dict(chains.most_common())]))[1:],
            dict.fromkeys([*self.tags, *tags]),
            list(dict.fromkeys([*self.functions, *dict(functions.most_common())]))[1:],
        )


def _numbered(values: Sequence[Any]) -> dict[Any, int]:
    return {value: index for index, value in enumerate(values)}
