"""Puts the labeller together from an encoder, a head, and the roles and rolesets that it knows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from torch import Tensor

from ...errors import InputError, SettingError
from ...scoring.calibration import calibrated
from ...structures.frames import UNKNOWN_ROLESET, Frame, Query, ScoredFrame, pieces
from ...structures.lexicon.frame_files import Roleset
from ...structures.sentences import Sentence
from ..encoders.base import Encoder
from ..models.base import Model, Window
from ..models.batching import MAX_WINDOW_WORDS
from .decode import decode_frames, find_predicates
from .factuality import FactualityHead
from .ilp import decode_frame
from .indexing import build_index, extend_index
from .light_verbs import nouns_pointed_at, without_stray_pointers
from .loss import labeller_loss
from .network import LabellerHead
from .rolesets import RolesetIndex
from .targets import LabellerTargets, labeller_targets

_CATCH_UP = 6.0


class Labeller(Model):
    """Finds predicates and their roles. From sentences with trees it also learns phrases."""

    file_stem = "labeller"
    head: LabellerHead

    def __init__(
        self,
        encoder: Encoder,
        roles: Sequence[str],
        rolesets: dict[str, Any],
        width: int = 128,
        dropout: float = 0.1,
        calibration: Sequence[float] = (),
        scorer: str = "path",
        factuality: str = "",
        bar: float | None = None,
    ) -> None:
        settings = {"roles": list(roles), "rolesets": rolesets, "width": width, "dropout": dropout}
        if bar is not None:
            if not 0 < bar < 0.5:
                raise SettingError(f"The labeller's bar must lie between 0 and 0.5, not {bar}.")
            settings["bar"] = bar
        super().__init__(encoder, settings | {"calibration": list(calibration), "scorer": scorer})
        self.labels, self.bar = tuple(roles), bar
        self.rolesets = RolesetIndex(**rolesets)
        self._role_ids = {role: index for index, role in enumerate(roles, 1)}
        self.head = LabellerHead(
            encoder.width, width, self.rolesets, 1 + len(roles), dropout, scorer
        )
        self.set_factuality(factuality)

    def set_factuality(self, weights: str) -> None:
        """Take the factuality head that `FactualityHead.to_text` wrote, or none for ""."""
        self.settings = {name: v for name, v in self.settings.items() if name != "factuality"}
        self.factuality: FactualityHead | None = None
        if weights:
            self.settings["factuality"] = weights
            head = FactualityHead.from_text(weights, self.encoder.width)
            head.project.int8 = self.encoder.frozen
            self.factuality = head.to(self.encoder.device)

    def thaw(self, encoder: Encoder) -> None:
        """Swap in a trainable encoder, and drop the factuality head, which would go stale."""
        super().thaw(encoder)
        self.set_factuality("")

    @classmethod
    def create(
        cls,
        encoder: Encoder,
        sentences: Iterable[Sentence],
        inventory: Sequence[Roleset] = (),
        **settings: Any,
    ) -> "Labeller":
        """Make an untrained labeller for `sentences`, which also knows `inventory`'s rolesets."""
        sentences = list(sentences)
        if not (roles := _roles_of(sentences)):
            raise InputError("the training data has no role spans; see `spacy-ssprpn convert`")
        return cls(encoder, roles, build_index(sentences, inventory), **settings)

    @staticmethod
    def labels_in(settings: dict[str, Any]) -> tuple[str, ...]:
        return tuple(settings["roles"])

    @staticmethod
    def learns_from(sentence: Sentence) -> bool:
        return sentence.frames is not None and 0 < len(sentence) <= MAX_WINDOW_WORDS

    def can_learn(self, sentences: Sequence[Sentence]) -> bool:
        return set(_roles_of(sentences)) <= set(self.labels) and all(
            frame.roleset == UNKNOWN_ROLESET
            or self.rolesets.offers(sentence.words[frame.predicate], frame.roleset)
            for sentence in sentences
            for frame in sentence.frames or ()
        )

    def extended(self, sentences: Sequence[Sentence]) -> "Labeller":
        model = super().extended(sentences)
        if model.rolesets.features > self.rolesets.features:
            # A new sense has few examples in which to catch up with the lemma's trained ones.
            model.head.rolesets.features.rate_scale = _CATCH_UP
        return model

    def _settings_for(self, sentences: Sequence[Sentence]) -> dict[str, Any]:
        return {
            "roles": list(dict.fromkeys([*self.labels, *_roles_of(sentences)])),
            "rolesets": extend_index(self.settings["rolesets"], sentences),
        }

    def _targets(self, sentences: Sequence[Sentence]) -> LabellerTargets:
        return labeller_targets(self.head, sentences, self._role_ids)

    def _loss(self, states: Tensor, targets: LabellerTargets) -> Tensor:
        return labeller_loss(self.head, states, targets)

    def with_states(self, queries: Sequence[Query]) -> list[Query]:
        """Return the queries, each with states from this model's encoder."""
        states = self.encode([q.words for q in queries], [q.states for q in queries])
        return [Query(*query[:3], each) for query, each in zip(queries, states, strict=True)]

    def frames(self, queries: Sequence[Query]) -> list[tuple[Frame, ...]]:
        """Return the best valid frames of each query."""
        return [
            self.finish(query, list(map(self.decode, scored)))
            for query, scored in zip(queries, self.label(queries), strict=True)
        ]

    def decode(self, frame: ScoredFrame) -> Frame:
        """Choose a frame's roles. Each must beat the model's `bar` if it has one, or else null."""
        return decode_frame(frame, self.rolesets.core_roles(frame.roleset), self.bar)

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        """Tidy a sentence's frames and calibrate their scores, once their roles are chosen."""
        if query.predicates is None:
            frames = without_stray_pointers(frames)
        calibration = self.settings["calibration"]
        return tuple(calibrated(frame, *calibration) if calibration else frame for frame in frames)

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        """Score the roles of each query's predicates, after finding them if it names none."""
        for words, predicates, *_ in queries:
            if predicates and not 0 <= min(predicates) <= max(predicates) < len(words):
                raise InputError(f"predicates {predicates} lie outside the {len(words)} words")
        sentences = [() if query.predicates == () else query.words for query in queries]
        found: list[dict[int, ScoredFrame]] = [{} for _ in queries]
        with self.inference(sum(map(len, sentences))):
            for batch, states in self._batches(sentences, [query.states for query in queries]):
                parts = [_part_in(window, queries[window.sentence]) for window in batch]
                for row, frame in self._label_batch(parts, states):
                    index, start, _ = batch[row]
                    found[index][start + frame.predicate] = frame.shifted(start)
        return [
            [frames[k] for k in query.predicates or sorted(frames)]
            for query, frames in zip(queries, found, strict=True)
        ]

    def _label_batch(self, queries: list[Query], states: Tensor) -> list[tuple[int, ScoredFrame]]:
        sentences, predicates, tags, _ = map(list, zip(*queries, strict=True))
        if None in predicates:
            detected = find_predicates(self.head, sentences, states, tags)
            predicates = [d if p is None else p for p, d in zip(predicates, detected, strict=True)]
        places = [(row, at) for row, positions in enumerate(predicates) for at in positions]
        decode = partial(decode_frames, self.head, sentences, states)
        frames = list(decode(places, self.labels, self.factuality))
        nouns = nouns_pointed_at([each for each in frames if queries[each[0]].predicates is None])
        return [*frames, *decode(nouns, self.labels, self.factuality)]


def _part_in(window: Window, query: Query) -> Query:
    """Cut a query down to one window of its sentence."""
    if len(window.words) == len(query.words):
        return query
    start, end = window.start, window.start + len(window.words)
    inside = query.predicates and tuple(k - start for k in query.predicates if start <= k < end)
    return Query(tuple(window.words), inside, query.tags[start:end])


def _roles_of(sentences: Iterable[Sentence]) -> list[str]:
    """List the roles that the sentences use, the commonest first."""
    frames = (frame for sentence in sentences for frame in sentence.frames or ())
    return list(dict(Counter(piece.label for f in frames for piece in pieces(f)).most_common()))
