"""From the labeller's scores to a role distribution for each candidate span."""

from collections.abc import Iterator, Mapping, Sequence

from torch import Tensor

from ...networks.encoders.base import Words
from ...structures.frames import ScoredFrame
from ...structures.trees import Extent
from .scores import LabellerHead, Place

# The words of a sentence -> their Penn tags
KnownTags = Mapping[tuple[str, ...], Sequence[str]]

# Penn tags these as verbs, but PropBank treats them as prepositions.
_PREPOSITIONS = frozenset({"according", "concerning", "following", "including", "regarding"})
_MIN_PROBABILITY = 0.005
_SCORE_DIGITS = 4
# Predicates times words in one call of the head. Larger calls are no faster and fragment the heap.
_FRAME_WORDS = 2048


def find_predicates(
    head: LabellerHead, sentences: Sequence[Words], states: Tensor, tags: KnownTags
) -> list[list[int]]:
    """What the head detects, and every word that `tags` calls a verb."""
    detected = (head.score_predicates(sentences, states) > 0).tolist()
    for words, row in zip(sentences, detected, strict=True):
        for position, tag in enumerate(tags.get(tuple(words), ())):
            row[position] |= tag.startswith("VB") and words[position].lower() not in _PREPOSITIONS
    return [
        [k for k in range(len(words)) if row[k] and not head.index.opens_compound(words, k)]
        for words, row in zip(sentences, detected, strict=True)
    ]


def decode_frames(
    head: LabellerHead,
    sentences: Sequence[Words],
    states: Tensor,
    places: Sequence[Place],
    roles: Sequence[str],
) -> Iterator[tuple[int, ScoredFrame]]:
    """The frame at each place, with its sentence's row. `places` are in the order of the rows."""
    size = states.shape[1]
    step = max(1, _FRAME_WORDS // size)
    for chunk in (places[k : k + step] for k in range(0, len(places), step)):
        used = slice(chunk[0][0], chunk[-1][0] + 1)
        inside = [(row - used.start, position) for row, position in chunk]
        scores = head.score_frames(sentences[used], states[used], inside)
        probabilities = scores.arguments.roles.softmax(dim=-1)[..., 1:]
        likely = probabilities > _MIN_PROBABILITY
        spans: list[dict[Extent, dict[str, float]]] = [{} for _ in chunk]
        candidates = scores.arguments.candidates.tolist()
        for (frame, candidate, role), probability in zip(
            likely.nonzero().tolist(), probabilities[likely].tolist(), strict=True
        ):
            first, last = divmod(candidates[frame][candidate], size)
            of_span = spans[frame].setdefault((first, last + 1), {})
            of_span[roles[role]] = round(probability, _SCORE_DIGITS)
        best = scores.rolesets.argmax(dim=1).tolist()
        for (row, at), options, k, found in zip(chunk, scores.choices, best, spans, strict=True):
            yield row, ScoredFrame(at, options[k].roleset, found)
