"""Makes a trained transformer faster by dropping the attention heads and units that matter least.

What is left then learns to give the whole encoder's states, before ordinary training goes on.
"""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import SettingError
from ..pipeline.encoders.transformer import TransformerEncoder
from ..pipeline.layers.basic import to_device
from ..pipeline.models.base import Model
from ..pipeline.models.optimiser import scale_dropout
from ..structures.sentences import Sentence
from .loop import Schedule, fit
from .supervised import joint_loss, prepare_batch, shuffled_batches

_RANKING_BATCHES = 20
_MATCHING_RATE = 6e-4


@dataclass(frozen=True)
class Pruning:
    """Holds the `[pruning]` section of a config: what each layer keeps."""

    heads: int
    units: int
    matching_steps: int = 1000


def prune(
    models: Sequence[Model], pruning: Pruning, sentences: Sequence[Sentence], batch_words: int
) -> None:
    """Give the models, which must share a transformer, a pruned copy of it."""
    whole, *others = {model.encoder for model in models}
    if others or not isinstance(whole, TransformerEncoder) or whole.adapters:
        raise SettingError(
            "[pruning] needs components that share one transformer, with no adapters."
        )
    heads, units = whole.shape.heads, whole.shape.inner_width
    if not (0 < pruning.heads <= heads and 0 < pruning.units <= units):
        raise SettingError(f"[pruning] can keep 1 to {heads} heads, and 1 to {units} units.")
    usable = [each for each in sentences if any(model.learns_from(each) for model in models)]
    batches = shuffled_batches(usable, batch_words, random.Random(0))
    pruned = _cut(whole, pruning, _importances(models, whole, batches[:_RANKING_BATCHES]))
    if pruning.matching_steps:
        steps = [batches[k % len(batches)] for k in range(pruning.matching_steps)]
        _match_states(pruned, whole, steps)
    for model in models:
        model.encoder = pruned


def _importances(
    models: Sequence[Model], encoder: TransformerEncoder, batches: Sequence[list[Sentence]]
) -> dict[nn.Module, Tensor]:
    """Estimate what the loss owes to each input of the two products that end a layer's blocks.

    The estimate is the squared product of the input and its gradient (Molchanov et al. 2019).
    """
    totals: dict[nn.Module, Tensor] = {}

    def watch(product: nn.Module, inputs: tuple[Any, ...]) -> None:
        def add(gradient: Tensor) -> None:
            found = (gradient * inputs[0].detach()).float().square().sum(dim=0)
            totals[product] = totals.get(product, 0) + found

        inputs[0].register_hook(add)

    hooks = [
        product.register_forward_pre_hook(watch)
        for layer in encoder.layers
        for product in (layer.attention_output, layer.contract)
    ]
    together = nn.ModuleList(models).train()
    for batch in batches:
        joint_loss(models, prepare_batch(models, batch)).backward()
    together.zero_grad()
    for hook in hooks:
        hook.remove()
    return totals


def _cut(
    whole: TransformerEncoder, pruning: Pruning, importances: dict[nn.Module, Tensor]
) -> TransformerEncoder:
    width = whole.shape.attention_width
    size = width // whole.shape.heads
    state = whole.state_dict()
    for index, layer in enumerate(whole.layers):
        of_heads = importances[layer.attention_output].view(-1, size).sum(dim=1)
        heads = of_heads.topk(pruning.heads).indices.sort().values
        columns = (heads[:, None] * size + torch.arange(size, device=heads.device)).flatten()
        rows = torch.cat([columns + part * width for part in range(3)])  # query, key and value
        units = importances[layer.contract].topk(pruning.units).indices.sort().values
        for name, axis, kept in [
            ("query_key_value.weight", 0, rows),
            ("query_key_value.bias", 0, rows),
            ("attention_output.weight", 1, columns),
            ("expand.weight", 0, units),
            ("expand.bias", 0, units),
            ("contract.weight", 1, units),
        ]:
            key = f"layers.{index}.{name}"
            state[key] = state[key].index_select(axis, kept)
    settings = whole.settings()
    settings["shape"] = asdict(whole.shape) | {
        "heads": pruning.heads,
        "attention_width": pruning.heads * size,
        "inner_width": pruning.units,
    }
    pruned = TransformerEncoder(**settings)
    pruned.load_state_dict(state)
    return pruned.to(whole.device)


def _match_states(
    pruned: TransformerEncoder, whole: TransformerEncoder, batches: list[list[Sentence]]
) -> None:
    def loss(batch: list[Sentence]) -> Tensor:
        inputs = to_device(whole.prepare([sentence.words for sentence in batch]), whole.device)
        with torch.no_grad():
            wanted = whole.run(inputs)
        return nn.functional.mse_loss(pruned.run(inputs), wanted)

    whole.eval()
    scale_dropout([pruned], 0.0)
    schedule = Schedule(epochs=1, rate=_MATCHING_RATE / pruned.rate_scale)
    fit(pruned, lambda epoch: batches, loss, schedule, title="matching the whole encoder")
