"""Turns the labeller's scores into a role distribution for each candidate span."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from torch import Tensor

from ...structures.frames import ScoredFrame
from ...structures.trees import Extent
from ..encoders.base import Words
from ..layers.basic import pad_ids
from ..models.batching import batch_sizes
from .factuality import FactualityHead
from .network import FrameScores, LabellerHead, Place

# Penn tags these as verbs, but PropBank treats them as prepositions.
_PREPOSITIONS = frozenset({"according", "concerning", "following", "including", "regarding"})
_MIN_PROBABILITY = 0.005
_SCORE_DIGITS = 4


def find_predicates(
    head: LabellerHead, sentences: Sequence[Words], states: Tensor, tags: Sequence[Sequence[str]]
) -> list[list[int]]:
    """Return the positions that the head detects, and those that `tags` calls verbs."""
    detected = [set(_verbs(*pair)) for pair in zip(sentences, tags, strict=True)]
    rows, positions = np.nonzero(head.score_predicates(sentences, states).cpu().numpy() > 0)
    for row, position in zip(rows.tolist(), positions.tolist(), strict=True):
        detected[row].add(position)
    return [
        [k for k in sorted(found) if k < len(words) and not head.index.opens_compound(words, k)]
        for words, found in zip(sentences, detected, strict=True)
    ]


def _verbs(words: Words, tags: Sequence[str]) -> list[int]:
    return [
        k for k, tag in enumerate(tags) if tag[:2] == "VB" and words[k].lower() not in _PREPOSITIONS
    ]


def decode_frames(
    head: LabellerHead,
    sentences: Sequence[Words],
    states: Tensor,
    places: Sequence[Place],
    roles: Sequence[str],
    factuality: FactualityHead | None = None,
) -> Iterator[tuple[int, ScoredFrame]]:
    """Yield (sentence index, scored frame) for each predicate in `places`, sorted by sentence."""
    happened: Iterator[float | None] = repeat(None)
    if factuality and places:
        happened = iter(factuality.probabilities(states, list(map(len, sentences)), places))
    step = max(1, batch_sizes(states.device).frame_words // states.shape[1])
    for chunk in (places[k : k + step] for k in range(0, len(places), step)):
        scores = _score(head, sentences, states, chunk)
        best, spans = scores.rolesets.argmax(dim=1).tolist(), _likely_roles(scores, roles)
        for (row, at), options, k, found in zip(chunk, scores.choices, best, spans, strict=True):
            yield row, ScoredFrame(at, options[k].roleset, found, next(happened))


def _score(
    head: LabellerHead, sentences: Sequence[Words], states: Tensor, places: Sequence[Place]
) -> FrameScores:
    """Score the frames of the predicates at `places`, skipping sentences that have none."""
    rows = {row: new for new, row in enumerate(dict(places))}
    if len(rows) < len(sentences):
        sentences = [sentences[row] for row in rows]
        used = pad_ids([list(rows)], states.device)[0]
        states = states[:, : max(map(len, sentences))].index_select(0, used)
    return head.score_frames(sentences, states, [(rows[row], at) for row, at in places])


def _likely_roles(
    scores: FrameScores, roles: Sequence[str]
) -> list[dict[Extent, dict[str, float]]]:
    probabilities = scores.arguments.roles.softmax(dim=-1).cpu().numpy()
    is_likely = probabilities > _MIN_PROBABILITY  # [frames, candidates, roles], null first
    is_likely[..., 0] = False
    (cells,) = is_likely.ravel().nonzero()
    frames, candidates, labels = np.unravel_index(cells, probabilities.shape)
    chosen = scores.arguments.candidates.cpu().numpy()[frames, candidates]
    first, last = np.divmod(chosen, scores.arguments.arguments.shape[1])
    extents = zip(first.tolist(), (last + 1).tolist(), strict=True)
    rounded = probabilities.take(cells).astype(float).round(_SCORE_DIGITS).tolist()
    spans: list[dict[Extent, dict[str, float]]] = [{} for _ in range(len(probabilities))]
    for frame, extent, label, probability in zip(
        frames.tolist(), extents, (labels - 1).tolist(), rounded, strict=True
    ):
        spans[frame].setdefault(extent, {})[roles[label]] = probability
    return spans
