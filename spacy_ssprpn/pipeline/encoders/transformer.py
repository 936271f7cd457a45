"""A BERT-style encoder over word pieces that spends nothing on padding."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..layers.basic import Array, Dropout, to_device
from ..layers.device import is_wide
from ..layers.kernels.mode import kernels_enabled
from ..layers.kernels.shapes import filler, gelu_in_place
from ..layers.kernels.threads import allowed_threads, spread
from ..layers.quantised import (
    QuantisedEmbedding,
    QuantisedLinear,
    TrainableLinear,
    dequantise_state,
    quantise_state,
)
from .attention import Packed, Padded
from .base import CASES, Encoder, Words
from .pieces import PieceSplitter

# The pieces in a block. Fewer would spend their time on reading the weights; more only take memory.
_FEWEST_ROWS, _MOST_ROWS = 128, 768


@dataclass(frozen=True)
class TransformerShape:
    pieces: int
    positions: int
    width: int
    inner_width: int
    heads: int
    depth: int
    norm_epsilon: float
    attention_width: int = 0  # of all heads together; 0 is `width`


class PieceBatch(NamedTuple):
    inputs: Array  # [3, all pieces]: the id, position and letter case of each
    edges: Array  # [2, batch, words]: each word's first and last piece; past the end on padding
    layout: Packed | Padded


class TransformerLayer(nn.Module):
    """x = Norm(x + Attention(x)); x = Norm(x + W2 GELU(W1 x))"""

    def __init__(self, shape: TransformerShape, dropout: float, quantised: bool) -> None:
        super().__init__()
        linear = QuantisedLinear if quantised else TrainableLinear
        self.heads = shape.heads
        attention_width = shape.attention_width or shape.width
        self.query_key_value = linear(shape.width, 3 * attention_width)
        self.attention_output = linear(attention_width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, eps=shape.norm_epsilon)
        self.expand = linear(shape.width, shape.inner_width)
        self.contract = linear(shape.inner_width, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, eps=shape.norm_epsilon)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, layout: Packed | Padded) -> Tensor:
        """[all pieces, width], in and out."""
        update = self.attention_output(layout.attend(self.query_key_value(states), self.heads))
        if kernels_enabled():  # the same, in place
            states = self.attention_norm(update.add_(states))
            update = self.contract(gelu_in_place(self.expand(states)))
            return self.output_norm(update.add_(states))
        states = self.attention_norm(states + self.dropout(update))
        update = self.contract(nn.functional.gelu(self.expand(states)))
        return self.output_norm(states + self.dropout(update))


class TransformerEncoder(Encoder):
    """A word is the mean of its first and last piece. Letter case is added to the input."""

    kind = "transformer"

    def __init__(
        self,
        shape: dict[str, Any],
        tokenizer: str,
        dropout: float = 0.1,
        word_dropout: float = 0.05,
        rate_scale: float = 0.1,
        quantised: bool = False,
        kernels: bool = True,
    ) -> None:
        """Without `kernels`, a quantised encoder and its heads keep the arithmetic of format 1."""
        super().__init__()
        self.shape = TransformerShape(**shape)
        aligned = self.shape.width % 4 == self.shape.inner_width % 4 == 0  # as `Product` needs
        self.suits_kernels = quantised and kernels and aligned
        self.width, self.frozen, self.rate_scale = self.shape.width, quantised, rate_scale
        self.dropout_rate, self.word_dropout = dropout, word_dropout
        self.splitter = PieceSplitter(tokenizer, self.shape.positions)
        embedding = QuantisedEmbedding if quantised else nn.Embedding
        # Piece embeddings stay as pretrained, so that unseen pieces keep their neighbours.
        self.pieces = embedding(self.shape.pieces, self.width).requires_grad_(False)
        self.positions = nn.Embedding(self.shape.positions, self.width)
        self.cases = nn.Embedding.from_pretrained(torch.zeros(CASES, self.width), freeze=False)
        self.input_norm = nn.LayerNorm(self.width, eps=self.shape.norm_epsilon)
        self.layers = nn.ModuleList(
            TransformerLayer(self.shape, dropout, quantised) for _ in range(self.shape.depth)
        )
        self.dropout = Dropout(dropout)

    def settings(self) -> dict[str, Any]:
        return {
            "shape": asdict(self.shape),
            "tokenizer": self.splitter.definition,
            "dropout": self.dropout_rate,
            "word_dropout": self.word_dropout,
            "rate_scale": self.rate_scale,
            "quantised": self.frozen,
        } | ({"kernels": False} if self.frozen and not self.suits_kernels else {})

    @property
    def device(self) -> torch.device:
        """Without a search through the modules, which shows in the time of a short call."""
        return self.positions.weight.device

    def _same_shape(self, **changes: Any) -> "TransformerEncoder":
        return type(self)(**self.settings() | changes)

    def frozen_copy(self) -> "TransformerEncoder":
        if self.frozen:
            return self
        copy = self._same_shape(quantised=True)
        copy.load_state_dict(quantise_state(self.state_dict(), copy))
        return copy.to(self.device).eval()

    def trainable_copy(self) -> "TransformerEncoder":
        if not self.frozen:
            return self
        copy = self._same_shape(quantised=False)
        copy.load_state_dict(dequantise_state(self))
        return copy.to(self.device)

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        return self.run(to_device(self.prepare(sentences), self.device))

    def prepare(self, sentences: Sequence[Words]) -> PieceBatch:
        inputs, edges, sizes = self.splitter.pack(sentences)
        wide = is_wide(self.device)
        if not (wide or kernels_enabled()) and (spare := filler(inputs.shape[1])):
            inputs, sizes = np.pad(inputs, ((0, 0), (0, spare))), [*sizes, spare]
        edges[edges < 0] = inputs.shape[1]
        return PieceBatch(inputs, edges, Padded.of(sizes) if wide else Packed.of(sizes))

    def run(self, prepared: PieceBatch) -> Tensor:
        states = self._embed(*prepared.inputs)  # [all pieces, width]
        if kernels_enabled() and isinstance(prepared.layout, Packed):
            states = self._run_in_blocks(states, prepared.layout)
        else:
            states = self._run_layers(states, prepared.layout)
        halves = nn.functional.pad(states / 2, (0, 0, 0, 1))  # the extra row stands for padding
        first, last = nn.functional.embedding(prepared.edges, halves)
        return first + last

    def _run_layers(self, states: Tensor, layout: Packed | Padded) -> Tensor:
        for layer in self.layers:
            states = layer(states, layout)
        return states

    def _run_in_blocks(self, states: Tensor, layout: Packed) -> Tensor:
        """Each block of whole sentences goes through all layers on one thread."""
        threads = min(allowed_threads(), len(states) // _FEWEST_ROWS)
        groups = layout.blocks(max(threads, math.ceil(len(states) / _MOST_ROWS)))
        blocks = states.split(list(map(sum, groups)))
        jobs = list(zip(blocks, map(Packed.of, groups), strict=True))
        return torch.cat(spread(lambda job: self._run_layers(*job), jobs))

    def _embed(self, ids: Tensor, positions: Tensor, cases: Tensor) -> Tensor:
        if self.training:
            hidden = torch.rand(ids.shape, device=ids.device) < self.word_dropout
            is_word = (ids != self.splitter.start) & (ids != self.splitter.end)
            ids = ids.masked_fill(hidden & is_word, self.splitter.mask)
        summed = self.pieces(ids) + self.positions(positions) + self.cases(cases)
        return self.dropout(self.input_norm(summed))
