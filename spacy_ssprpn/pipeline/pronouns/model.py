"""Puts the link scorer on an encoder, and finds the bundled scorer that can read an encoder."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from ...structures.memo import Memo
from ..models.base import Model
from ..models.bundled import BUNDLED
from ..models.states import States
from .chains import sure_referents
from .mentions import Mentions
from .network import LinkScorer

FILE = "pronouns.safetensors"
# A scorer keeps what it read in this sentence, to recognise its encoder even after fine-tuning.
_PROBE = tuple(
    "When Mrs. Lee sold the old farm to two brothers from Ohio , they told her that it would "
    "keep its name , but their lawyer changed his mind and a company bought the fields .".split()
)
# The share of that reading's variance that another encoder may miss.
_MOST_DRIFT = 0.1
# Reading this many mentions at a time keeps a long Doc's vectors in the cache.
_BLOCK = 512


class Resolver(Model):
    """Resolves pronouns from a transformer's states. Its head always works on the processor."""

    encoder: Any  # a TransformerEncoder
    head: LinkScorer

    def __init__(self, encoder: Any, head: LinkScorer) -> None:
        super().__init__(encoder, {"dropout": 0.0})
        self.head = head
        self._first_pieces = Memo(self._first_piece)

    @classmethod
    def fitting(cls, encoder: Any) -> "Resolver | None":
        """Return a resolver on this encoder, if one of the bundled scorers can read its states."""
        for path in sorted(BUNDLED.glob(f"*/{FILE}")):
            weights = safetensors.torch.load_file(path)
            expected = weights.pop("probe").float()
            if encoder.frozen and weights["heads.weight"].shape[1] == encoder.width:
                with torch.random.fork_rng(devices=[]):
                    resolver = cls(encoder, LinkScorer(encoder.width)).eval()
                resolver.head.load_state_dict(weights)
                drift = (resolver.probe() - expected).square().mean() / expected.var(0).mean()
                if drift <= _MOST_DRIFT:
                    return resolver
        return None

    def probe(self) -> Tensor:
        """Project a fixed sentence's states to [words, size], by which an encoder is recognised."""
        (states,) = self.encode([_PROBE])
        with torch.inference_mode():
            return self.head.heads(states.vectors.cpu())

    def inputs(self, mentions: Mentions, states: Sequence[States]) -> Iterator[list[Tensor]]:
        """Yield the states and piece embeddings that the scorer reads, for blocks of mentions."""
        columns, table = mentions.columns, states[0].table
        rows = np.array([columns.head, columns.start])
        if all(each.table is table for each in states):
            shifts = np.subtract([each.start for each in states], mentions.sentence_starts)
            rows += shifts[columns.sentence]
        else:
            table = torch.cat([each.vectors for each in states])
        words = map(mentions.words.__getitem__, columns.head.tolist() + columns.opener.tolist())
        ids = np.fromiter(map(self._first_pieces.__getitem__, words), np.int64).reshape(2, -1)
        for block in torch.from_numpy(np.array([rows, ids])).to(table.device).split(_BLOCK, 2):
            at, pieces = block.flatten(1)
            both = table.index_select(0, at), self.encoder.pieces(pieces)
            yield [each.cpu().view(2, -1, table.shape[1]) for each in both]

    def resolve(self, mentions: Mentions, states: Sequence[States]) -> dict[int, int]:
        """Return the row of the noun phrase for the row of each pronoun that is sure enough."""
        with self.inference(len(mentions.words)):
            read = torch.cat([self.head.read(*block) for block in self.inputs(mentions, states)])
            return sure_referents(mentions, self.head(mentions, read))

    def _first_piece(self, word: str) -> int:
        return self.encoder.splitter.split([word])[0][0]
