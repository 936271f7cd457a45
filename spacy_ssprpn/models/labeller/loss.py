"""L(predicates) + L(rolesets) + 0.5 L(is an argument) + L(roles) + 0.3 L(is a phrase)"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ...networks.heads.roles import IMPOSSIBLE, ArgumentScores
from ...networks.heads.spans import span_mask
from ...networks.layers import IGNORED, length_mask, pad_ids
from ...structures.frames import PARTICLE, Argument, Frame
from ...structures.sentences import Sentence
from ...structures.trees import Extent
from .scores import LabellerHead


def pieces(frame: Frame) -> list[Argument]:
    """All the spans that the labeller gives a role, particles included."""
    return [*frame.arguments, *(Argument(k, k + 1, PARTICLE) for k in frame.particles)]


def labeller_loss(
    head: LabellerHead, states: Tensor, sentences: Sequence[Sentence], role_ids: Mapping[str, int]
) -> Tensor:
    device, words = states.device, [sentence.words for sentence in sentences]
    lengths = torch.tensor([len(sentence) for sentence in sentences], device=device)
    frames = [frame for sentence in sentences for frame in sentence.frames or ()]
    places = [(row, f.predicate) for row, s in enumerate(sentences) for f in s.frames or ()]

    logits = head.score_predicates(words, states)
    is_predicate = torch.zeros_like(logits)
    is_predicate[pad_ids([[v for p in places for v in p]], device).view(-1, 2).unbind(1)] = 1
    complete = torch.tensor([sentence.all_predicates for sentence in sentences], device=device)
    known = length_mask(lengths, states.shape[1]) & complete[:, None] | is_predicate.bool()
    loss = binary_cross_entropy_with_logits(logits, is_predicate, known.float(), reduction="sum")
    if frames:
        gold = [{a[:2]: role_ids.get(a.label, IGNORED) for a in pieces(f)} for f in frames]
        roles = _span_table(gold, states.shape[1]).to(device)  # [frames, first, last]
        scores = head.score_frames(words, states, places, roles != 0)
        right = [
            next((k for k, choice in enumerate(options) if choice.roleset == f.roleset), IGNORED)
            for options, f in zip(scores.choices, frames, strict=True)
        ]
        loss += cross_entropy(scores.rolesets, lengths.new_tensor(right), reduction="sum")
        loss += _role_loss(scores.arguments, roles)
        loss += 0.3 * _phrase_loss(scores.arguments.phrases, sentences, lengths)
    return 1.5 * loss / lengths.sum()


def _role_loss(scores: ArgumentScores, roles: Tensor) -> Tensor:
    possible = scores.arguments > IMPOSSIBLE
    loss = 0.5 * binary_cross_entropy_with_logits(
        scores.arguments, (roles != 0).float(), possible.float(), reduction="sum"
    )
    targets = roles.masked_fill(~possible, IGNORED).flatten(1).gather(1, scores.candidates)
    return loss + cross_entropy(scores.roles.flatten(0, 1), targets.flatten(), reduction="sum")


def _phrase_loss(logits: Tensor, sentences: Sequence[Sentence], lengths: Tensor) -> Tensor:
    size = logits.shape[1]
    trees = [dict.fromkeys(s.tree.chains(), 1) if s.tree else {} for s in sentences]
    parsed = torch.tensor([bool(tree) for tree in trees], device=logits.device)
    # One-word arguments such as "not" are seldom phrases, so any word counts as one.
    is_phrase = (_span_table(trees, size) | torch.eye(size, dtype=torch.long)).to(logits.device)
    weight = (span_mask(lengths, size) & parsed[:, None, None]).float()
    return binary_cross_entropy_with_logits(logits, is_phrase.float(), weight, reduction="sum")


def _span_table(values: Sequence[dict[Extent, int]], size: int) -> Tensor:
    """[rows, first word, last word], zero where a row has no value."""
    table = torch.zeros(len(values), size, size, dtype=torch.long)
    cells = table.numpy()
    for row, spans in enumerate(values):
        for (start, end), value in spans.items():
            cells[row, start, end - 1] = value
    return table
