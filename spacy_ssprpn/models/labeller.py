"""The base role labeller: predicates, rolesets, and a role distribution for each candidate span."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..corpora.frame_files import Roleset
from ..decoding.roles import decode_frame
from ..errors import InputError
from ..networks.encoders.base import Encoder, Words
from ..networks.heads.roles import IMPOSSIBLE, ArgumentScorer, PredicateFinder, RolesetChooser
from ..networks.heads.spans import span_mask
from ..networks.layers import length_mask, pad_ids, pick
from ..structures.frames import PARTICLE, Argument, Frame, Query, ScoredFrame
from ..structures.sentences import Sentence
from ..structures.trees import Extent
from .base import Model
from .batching import MAX_WINDOW_WORDS, length_batches, windows
from .handover import take_or_encode
from .rolesets import Choice, RolesetIndex

_IGNORED = -100
_MIN_PROBABILITY = 0.005
_SCORE_DIGITS = 4
# Predicates times words in one call of the head. Larger calls are no faster and fragment the heap.
_FRAME_WORDS = 2048


class LabellerHead(nn.Module):
    def __init__(self, inputs: int, width: int, features: int, roles: int, dropout: float) -> None:
        super().__init__()
        self.predicates = PredicateFinder(inputs, width)
        self.rolesets = RolesetChooser(inputs, features)
        self.arguments = ArgumentScorer(inputs, width, roles, dropout)


class Labeller(Model):
    """A `RoleLabeller`. Where training sentences have trees, it also learns what a phrase is."""

    file_stem = "labeller"
    head: LabellerHead

    def __init__(
        self,
        encoder: Encoder,
        roles: Sequence[str],
        rolesets: dict[str, Any],
        width: int = 128,
        dropout: float = 0.1,
    ) -> None:
        settings = {"roles": list(roles), "rolesets": rolesets, "width": width, "dropout": dropout}
        super().__init__(encoder, settings)
        self.labels = tuple(roles)
        self.rolesets = RolesetIndex(**rolesets)
        self._role_ids = {role: index for index, role in enumerate(roles, 1)}
        self.head = LabellerHead(
            encoder.width, width, self.rolesets.features, 1 + len(roles), dropout
        )

    @classmethod
    def create(
        cls,
        encoder: Encoder,
        sentences: Iterable[Sentence],
        inventory: Sequence[Roleset] = (),
        **settings: Any,
    ) -> "Labeller":
        """An untrained labeller for the roles of `sentences`, and the rolesets of both."""
        sentences = list(sentences)
        roles = Counter(label for sentence in sentences for label in cls.labels_of(sentence))
        if not roles:
            raise InputError("the training data has no role spans; see `spacy-ssprpn convert`")
        index = RolesetIndex.build(sentences, inventory)
        return cls(encoder, [role for role, _ in roles.most_common()], index, **settings)

    @staticmethod
    def learns_from(sentence: Sentence) -> bool:
        return sentence.frames is not None and 0 < len(sentence) <= MAX_WINDOW_WORDS

    @staticmethod
    def labels_of(sentence: Sentence) -> Iterable[str]:
        return [piece.label for frame in sentence.frames or () for piece in _pieces(frame)]

    def _predicate_logits(self, sentences: Sequence[Words], states: Tensor) -> Tensor:
        classes = [[self.rolesets.word_classes(word) for word in words] for words in sentences]
        return self.head.predicates(states, pad_ids(classes, states.device))

    def _choose_rolesets(
        self, sentences: Sequence[Words], states: Tensor, places: Tensor
    ) -> tuple[list[list[Choice]], Tensor, Tensor]:
        """`places` is [frames, 2]: sentence and position. Returns choices, logits and vectors."""
        choices = [self.rolesets.choices(sentences[row], k) for row, k in places.tolist()]
        counts = [len(options) for options in choices]
        features = pad_ids([c.features for options in choices for c in options], states.device)
        padded = nn.utils.rnn.pad_sequence(list(features.split(counts)), batch_first=True)
        logits, vectors = self.head.rolesets(pick(states, *places.unbind(1)), padded)
        return choices, logits, vectors

    def _loss(self, sentences: Sequence[Sentence], states: Tensor) -> Tensor:
        device, words = states.device, [sentence.words for sentence in sentences]
        lengths = torch.tensor([len(sentence) for sentence in sentences], device=device)
        frames = [(row, frame) for row, s in enumerate(sentences) for frame in s.frames or ()]
        places = pad_ids([[v for row, f in frames for v in (row, f.predicate)]], device).view(-1, 2)

        logits = self._predicate_logits(words, states)
        is_predicate = torch.zeros_like(logits)
        is_predicate[places.unbind(1)] = 1
        complete = torch.tensor([sentence.all_predicates for sentence in sentences], device=device)
        known = length_mask(lengths, states.shape[1]) & complete[:, None] | is_predicate.bool()
        loss = binary_cross_entropy_with_logits(
            logits, is_predicate, known.float(), reduction="sum"
        )
        if frames:
            choices, logits, vectors = self._choose_rolesets(words, states, places)
            right = [
                next((k for k, c in enumerate(options) if c.roleset == frame.roleset), _IGNORED)
                for options, (_, frame) in zip(choices, frames, strict=True)
            ]
            loss += cross_entropy(logits.float(), places.new_tensor(right), reduction="sum")
            loss += self._argument_loss(sentences, states, lengths, places, vectors)
        return 1.5 * loss / lengths.sum()

    def _argument_loss(
        self,
        sentences: Sequence[Sentence],
        states: Tensor,
        lengths: Tensor,
        places: Tensor,
        rolesets: Tensor,
    ) -> Tensor:
        size = states.shape[1]
        frames = [frame for sentence in sentences for frame in sentence.frames or ()]
        roles = _span_table(
            [{a[:2]: self._role_ids.get(a.label, _IGNORED) for a in _pieces(f)} for f in frames],
            size,
        ).to(states.device)  # [frames, first, last]
        scores = self.head.arguments(states, lengths, *places.unbind(1), rolesets, roles != 0)
        possible = scores.arguments > IMPOSSIBLE
        loss = 0.5 * binary_cross_entropy_with_logits(
            scores.arguments, (roles != 0).float(), possible.float(), reduction="sum"
        )
        targets = roles.masked_fill(~possible, _IGNORED).flatten(1).gather(1, scores.candidates)
        loss += cross_entropy(scores.roles.flatten(0, 1), targets.flatten(), reduction="sum")

        trees = [dict.fromkeys(s.tree.chains(), 1) if s.tree else {} for s in sentences]
        parsed = torch.tensor([bool(tree) for tree in trees], device=states.device)
        # One-word arguments such as "not" are seldom phrases, so any word counts as one.
        is_phrase = (_span_table(trees, size) | torch.eye(size, dtype=torch.long)).to(states.device)
        weight = (span_mask(lengths, size) & parsed[:, None, None]).float()
        return loss + 0.3 * binary_cross_entropy_with_logits(
            scores.phrases, is_phrase.float(), weight, reduction="sum"
        )

    def frames(self, queries: Sequence[Query]) -> list[tuple[Frame, ...]]:
        """The best valid frames of each query."""
        return [
            tuple(decode_frame(frame, self.rolesets.core_roles(frame.roleset)) for frame in scored)
            for scored in self.label(queries)
        ]

    @torch.inference_mode()
    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        parts: list[Query] = []
        origins: list[tuple[int, int]] = []  # for each part, its query and its first word
        for index, (words, predicates) in enumerate(queries):
            if predicates and not 0 <= min(predicates) <= max(predicates) < len(words):
                raise InputError(f"predicates {predicates} lie outside the {len(words)} words")
            for start, end in windows(words):
                inside = predicates and tuple(k - start for k in predicates if start <= k < end)
                if inside != ():
                    parts.append(Query(words[start:end], inside))
                    origins.append((index, start))
        found: list[dict[int, ScoredFrame]] = [{} for _ in queries]
        for batch in length_batches([len(part.words) for part in parts]):
            offsets = [origins[k][1] for k in batch]
            for row, frame in self._label_batch([parts[k] for k in batch], offsets):
                found[origins[batch[row]][0]][frame.predicate] = frame
        return [
            [frames[k] for k in query.predicates or sorted(frames)]
            for query, frames in zip(queries, found, strict=True)
        ]

    def _label_batch(
        self, queries: Sequence[Query], offsets: Sequence[int]
    ) -> Iterable[tuple[int, ScoredFrame]]:
        sentences = [query.words for query in queries]
        states = take_or_encode(self.encoder, sentences)
        size = states.shape[1]
        lengths = torch.tensor([len(words) for words in sentences], device=states.device)
        detected = (self._predicate_logits(sentences, states) > 0).tolist()
        pairs = [
            (row, position)
            for row, (words, given) in enumerate(queries)
            for position in given or [k for k in range(len(words)) if detected[row][k]]
        ]
        step = max(1, _FRAME_WORDS // size)
        for chunk in (pairs[k : k + step] for k in range(0, len(pairs), step)):
            places = torch.tensor(chunk, device=states.device)
            choices, logits, vectors = self._choose_rolesets(sentences, states, places)
            rows, positions = places.unbind(1)
            used = slice(chunk[0][0], chunk[-1][0] + 1)
            scores = self.head.arguments(
                states[used], lengths[used], rows - used.start, positions, vectors
            )
            probabilities = scores.roles.softmax(dim=-1)[..., 1:]
            likely = probabilities > _MIN_PROBABILITY
            spans: list[dict[Extent, dict[str, float]]] = [{} for _ in chunk]
            candidates = scores.candidates.tolist()
            for (frame, candidate, role), probability in zip(
                likely.nonzero().tolist(), probabilities[likely].tolist(), strict=True
            ):
                first, last = divmod(candidates[frame][candidate], size)
                offset = offsets[chunk[frame][0]]
                roles = spans[frame].setdefault((offset + first, offset + last + 1), {})
                roles[self.labels[role]] = round(probability, _SCORE_DIGITS)
            best = logits.argmax(dim=1).tolist()
            for (row, position), options, k, found in zip(chunk, choices, best, spans, strict=True):
                yield row, ScoredFrame(offsets[row] + position, options[k].roleset, found)


def _pieces(frame: Frame) -> list[Argument]:
    return [*frame.arguments, *(Argument(k, k + 1, PARTICLE) for k in frame.particles)]


def _span_table(values: Sequence[dict[Extent, int]], size: int) -> Tensor:
    """[rows, first word, last word], zero where a row has no value."""
    table = torch.zeros(len(values), size, size, dtype=torch.long)
    cells = table.numpy()
    for row, spans in enumerate(values):
        for (start, end), value in spans.items():
            cells[row, start, end - 1] = value
    return table
