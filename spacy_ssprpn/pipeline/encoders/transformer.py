"""Encodes word pieces with a BERT-style transformer that spends nothing on padding."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..layers.basic import Array, Dropout, to_device
from ..layers.device import is_accelerator
from ..layers.quantised import (
    QuantisedEmbedding,
    QuantisedLinear,
    TrainableLinear,
    dequantise_state,
    quantise_state,
)
from ..layers.shapes import bucket_padding, gelu_in_place
from ..layers.threads import allowed_threads, spread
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
    attention_width: int  # of all heads together, which is less than `width` after pruning
    inner_width: int
    heads: int
    depth: int
    norm_epsilon: float


class PieceBatch(NamedTuple):
    inputs: Array  # [3, all pieces]: the id, position and letter case of each
    edges: Array  # [2, batch, words]: each word's first and last piece; past the end on padding
    layout: Packed | Padded


class TransformerLayer(nn.Module):
    """Computes x = Norm(x + Attention(x)), and then x = Norm(x + W2 GELU(W1 x))."""

    def __init__(self, shape: TransformerShape, dropout: float, quantised: bool) -> None:
        super().__init__()
        linear = QuantisedLinear if quantised else TrainableLinear
        self.heads = shape.heads
        self.query_key_value = linear(shape.width, 3 * shape.attention_width)
        self.attention_output = linear(shape.attention_width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, eps=shape.norm_epsilon)
        self.expand = linear(shape.width, shape.inner_width)
        self.contract = linear(shape.inner_width, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, eps=shape.norm_epsilon)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, layout: Packed | Padded) -> Tensor:
        """Map [all pieces, width] to the same shape."""
        update = self.attention_output(layout.attend(self.query_key_value(states), self.heads))
        states = self.attention_norm(states + self.dropout(update))
        update = self.contract(nn.functional.gelu(self.expand(states)))
        return self.output_norm(states + self.dropout(update))

    def in_place(self, states: Tensor, layout: Packed) -> Tensor:
        """Run `forward` without gradients, and reuse memory so that it stays in the cache."""
        update = self.attention_output(layout.attend(self.query_key_value(states), self.heads))
        states = self.attention_norm(update.add_(states))
        update = self.contract(gelu_in_place(self.expand(states)))
        return self.output_norm(update.add_(states))


class TransformerEncoder(Encoder):
    """Gives each word the mean of its first and last piece. Letter case is added to the input."""

    kind = "transformer"

    def __init__(
        self,
        shape: dict[str, Any],
        tokenizer: str,
        dropout: float = 0.1,
        word_dropout: float = 0.05,
        rate_scale: float = 0.1,
        quantised: bool = False,
        unspaced_scripts: bool = False,
    ) -> None:
        super().__init__()
        self.shape = TransformerShape(**shape)
        self.width, self.frozen, self.rate_scale = self.shape.width, quantised, rate_scale
        self.word_dropout = word_dropout
        self.splitter = PieceSplitter(tokenizer, self.shape.positions, unspaced_scripts)
        embedding = QuantisedEmbedding if quantised else nn.Embedding
        # Piece embeddings stay as pretrained, so that unseen pieces keep their neighbours.
        self.pieces = embedding(self.shape.pieces, self.width).requires_grad_(False)
        self.positions = nn.Embedding(self.shape.positions, self.width)
        self.cases = nn.Embedding.from_pretrained(torch.zeros(CASES, self.width), freeze=False)
        self.input_norm = nn.LayerNorm(self.width, eps=self.shape.norm_epsilon)
        self.layers: Any = nn.ModuleList(
            TransformerLayer(self.shape, dropout, quantised) for _ in range(self.shape.depth)
        )
        self.dropout = Dropout(dropout)

    def settings(self) -> dict[str, Any]:
        return {
            "shape": asdict(self.shape),
            "tokenizer": self.splitter.definition,
            "dropout": self.dropout.rate,
            "word_dropout": self.word_dropout,
            "rate_scale": self.rate_scale,
            "quantised": self.frozen,
        } | ({"unspaced_scripts": True} if self.splitter.unspaced_scripts else {})

    @property
    def device(self) -> torch.device:
        # The base class searches through the modules, which shows in the time of a short call.
        return self.positions.weight.device

    def _empty_copy(self, **changes: Any) -> "TransformerEncoder":
        return TransformerEncoder(**self.settings() | changes)

    def frozen_copy(self) -> "TransformerEncoder":
        if self.frozen:
            return self
        copy = self._empty_copy(quantised=True)
        copy.load_state_dict(quantise_state(self.state_dict(), copy))
        copy.adapters = self.adapters
        return copy.to(self.device).eval()

    def trainable_copy(self) -> Encoder:
        if not self.frozen:
            return super().trainable_copy()
        copy = self._empty_copy(quantised=False)
        copy.load_state_dict(dequantise_state(self))
        return copy.to(self.device)

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        return self.run(to_device(self.prepare(sentences), self.device))

    def prepare(self, sentences: Sequence[Words]) -> PieceBatch:
        inputs, edges, sizes = self.splitter.pack(sentences)
        on_gpu = is_accelerator(self.device)
        if not (on_gpu or self.frozen) and (spare := bucket_padding(inputs.shape[1])):
            inputs, sizes = np.pad(inputs, ((0, 0), (0, spare))), [*sizes, spare]
        edges[edges < 0] = inputs.shape[1]
        return PieceBatch(inputs, edges, Padded.of(sizes) if on_gpu else Packed.of(sizes))

    def run(self, prepared: PieceBatch) -> Tensor:
        states = self.embed(*prepared.inputs)  # [all pieces, width]
        if self.frozen and isinstance(prepared.layout, Packed):
            states = self._run_in_blocks(states, prepared.layout)
        else:
            for layer in self.layers:
                states = layer(states, prepared.layout)
        halves = nn.functional.pad(states / 2, (0, 0, 0, 1))  # the extra row stands for padding
        first, last = nn.functional.embedding(prepared.edges, halves)
        return first + last

    def _run_in_blocks(self, states: Tensor, layout: Packed) -> Tensor:
        """Take each block of whole sentences through all layers, on one thread a block."""
        if len(states) < _FEWEST_ROWS and torch.is_inference_mode_enabled():  # a short call
            return self._run_block(states, layout)
        threads = min(allowed_threads(), len(states) // _FEWEST_ROWS)
        groups = layout.blocks(max(threads, math.ceil(len(states) / _MOST_ROWS)))
        blocks = states.split(list(map(sum, groups)))
        jobs = list(zip(blocks, map(Packed.of, groups), strict=True))
        return torch.cat(spread(lambda job: self._run_block(*job), jobs))

    def _run_block(self, states: Tensor, layout: Packed) -> Tensor:
        for layer in self.layers:
            states = layer.in_place(states, layout)
        return states

    def embed(self, ids: Tensor, positions: Tensor, cases: Tensor) -> Tensor:
        if self.training:
            rate = self.word_dropout * self.dropout.scale
            hidden = torch.rand(ids.shape, device=ids.device) < rate
            is_word = (ids != self.splitter.start) & (ids != self.splitter.end)
            ids = ids.masked_fill(hidden & is_word, self.splitter.mask)
        summed = self.pieces(ids) + self.positions(positions) + self.cases(cases)
        return self.dropout(self.input_norm(summed))
