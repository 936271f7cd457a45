"""Trains the link scorer on the frozen states of a model's encoder."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from spacy_ssprpn.files import atomic_path
from spacy_ssprpn.pipeline.pronouns.mentions import Mentions
from spacy_ssprpn.pipeline.pronouns.model import Resolver
from spacy_ssprpn.pipeline.pronouns.network import IMPOSSIBLE, Links, LinkScorer

from .corpora import GAP, GUM
from .examples import UNKNOWN, Example, Targets, targets_of

EPOCHS = 12
# The layers that read the encoder hold most of the weights, and would soon learn the data by heart.
_RATE, _READING_RATE = 3e-3, 1.2e-3
_DECAY, _READING_DECAY = 0.3, 0.5
_FEATURE_DROPOUT, _STATE_DROPOUT = 0.5, 0.15
# GUM is the smallest corpus, and the only one that marks things.
_GUM_WEIGHT = 1.5
# Chains are followed for all pronouns at once, and this many passes approach the true order.
_VOTING_PASSES = 2


def train_scorer(
    examples: Sequence[Example], report: Callable[[str], None], epochs: int = EPOCHS, seed: int = 0
) -> LinkScorer:
    """Return a scorer that has learnt from the examples."""
    torch.manual_seed(seed)
    shuffler, width = random.Random(seed), examples[0].states.shape[-1]
    scorer = LinkScorer(width)
    for table in scorer.values, scorer.relations:
        nn.init.normal_(table.weight, std=0.1)
    reading = [scorer.heads.weight, scorer.starts.weight, scorer.pieces.weight]
    others = [p for p in scorer.parameters() if p.shape[-1] != width and p is not scorer.nearness]
    groups: list[dict] = [{"params": reading, "weight_decay": _READING_DECAY}, {"params": others}]
    groups.append({"params": [scorer.nearness], "weight_decay": 0.0})
    optimiser = torch.optim.AdamW(groups, weight_decay=_DECAY, fused=True)
    rates = [_READING_RATE * (384 / width) ** 0.5, _RATE, _RATE]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        rates,
        epochs * len(examples),
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    states, pieces = (
        _Scaler([getattr(e, name) for e in examples[::5]]) for name in ("states", "pieces")
    )
    # Drawing a new mask for each step would take a third of the time.
    masks = torch.rand(4 * max(each.states.numel() for each in examples)) > _FEATURE_DROPOUT
    masks = masks / (1 - _FEATURE_DROPOUT)

    def dropped(inputs: Tensor) -> Tensor:
        start = shuffler.randrange(len(masks) - inputs.numel())
        return inputs.mul_(masks[start : start + inputs.numel()].view_as(inputs))

    pairs = [(example, targets_of(example)) for example in examples]
    for epoch in range(1, epochs + 1):
        shuffler.shuffle(pairs)
        total = 0.0
        for example, targets in pairs:
            read = nn.functional.dropout1d(dropped(states(example.states)), _STATE_DROPOUT)
            links = scorer(example.mentions, scorer.read(read, dropped(pieces(example.pieces))))
            loss = _loss(links, example, targets) / 100
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(scorer.parameters(), 2.0, foreach=True)
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(f"epoch {epoch}: loss {total:.1f}")
    states.fold_into(scorer.heads, scorer.starts)
    pieces.fold_into(scorer.pieces)
    return scorer.half().float().requires_grad_(False).eval()


def save_scorer(resolver: Resolver, path: Path) -> None:
    """Write the scorer's weights, with the probe by which it recognises its encoder."""
    weights = resolver.head.state_dict() | {"probe": resolver.probe()}
    with atomic_path(path) as scratch:
        scratch.write_bytes(safetensors.torch.save({k: v.half() for k, v in weights.items()}))


class _Scaler:
    """Standardises inputs in training, and afterwards moves that into the layers that read them."""

    def __init__(self, samples: Sequence[Tensor]) -> None:
        vectors = torch.cat([sample[0] for sample in samples]).float()
        self._mean = vectors.mean(0)
        self._spread = (vectors - self._mean).std()

    def __call__(self, inputs: Tensor) -> Tensor:
        return inputs.float().sub_(self._mean).div_(self._spread)

    def fold_into(self, *layers: nn.Linear) -> None:
        for layer in layers:
            layer.weight.data /= self._spread
            layer.bias.data -= layer.weight.data @ self._mean


def _loss(links: Links, example: Example, targets: Targets) -> Tensor:
    """Return the summed loss of the genders, the two rankings and the entities that are reached."""
    genders = links.genders.log_softmax(1)
    loss = 0.3 * nn.functional.nll_loss(
        genders, targets.genders, ignore_index=UNKNOWN, reduction="sum"
    )
    loss -= 0.2 * genders[targets.is_thing, 2:].logsumexp(1).sum()  # "it" or "they"
    loss += 0.003 * links.votes.clamp(min=-3).square().sum() + _entity_loss(
        links, example.mentions, targets
    )
    if example.corpus != GAP:  # It does not say which other mentions are in the chain.
        right = targets.corefers.gather(1, torch.from_numpy(links.candidates))
        right &= links.scores[:, :-1] > IMPOSSIBLE / 2
        right = torch.cat([right, ~right.any(1, keepdim=True)], 1)
        loss += _ranking_loss(links.scores, right)[targets.is_labelled].sum()
        right = targets.corefers.gather(1, torch.from_numpy(links.window))
        right &= links.rough_scores > IMPOSSIBLE
        loss += 0.5 * _ranking_loss(links.rough_scores, right)[right.any(1)].sum()
    return loss * (_GUM_WEIGHT if example.corpus == GUM else 1)


def _ranking_loss(scores: Tensor, right: Tensor) -> Tensor:
    """Return, for each row, the negative log of the probability of all its right answers."""
    return -scores.log_softmax(1).masked_fill(~right, IMPOSSIBLE).logsumexp(1)


def _entity_loss(links: Links, mentions: Mentions, targets: Targets) -> Tensor:
    """Follow the chains as `chains.py` does, but with gradients, and score where they end."""
    count, entities = targets.worth.shape
    columns = torch.tensor(mentions.columns.entity)
    columns[mentions.pronouns] = entities + torch.arange(count)
    places, empty = columns[links.candidates], torch.zeros(count, entities + count)
    # Each is [pronouns, entities] for the noun phrases, and [pronouns, pronouns] for the rest.
    direct, onward = empty.scatter_add(1, places, links.scores.softmax(1)[:, :-1]).tensor_split(
        [entities], 1
    )
    of_nouns, of_pronouns = empty.scatter_add(1, places, links.votes).tensor_split([entities], 1)
    passes = [torch.linalg.solve_triangular(-onward, direct, upper=False, unitriangular=True)]
    for _ in range(_VOTING_PASSES):
        flow = direct + onward @ passes[-1]
        scaled = flow * (of_nouns + of_pronouns @ passes[-1]).clamp(max=20).exp()
        unplaced = (1 - flow.sum(1, keepdim=True)).clamp(min=1e-6)
        passes.append(scaled / (scaled.sum(1, keepdim=True) + unplaced))
    # The squares reward putting the probability on one right entity, as the threshold needs.
    gains = ((torch.stack(passes) * targets.worth).square().sum(2) + 1e-4).log().mean(0) / 2
    has_answer = targets.worth.any(1)
    refusals = (1.01 - passes[-1].sum(1)).log()
    return -torch.where(has_answer, gains, refusals)[targets.is_labelled].sum()
