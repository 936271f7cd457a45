"""The labeller as a whole: an encoder, a head, and the roles and rolesets that it knows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from torch import Tensor

from ...errors import InputError
from ...scoring.calibration import calibrated
from ...structures.frames import UNKNOWN_ROLESET, Frame, Query, ScoredFrame, pieces
from ...structures.lexicon.frame_files import Roleset
from ...structures.sentences import Sentence
from ..encoders.base import Encoder
from ..models.base import Model
from ..models.batching import MAX_WINDOW_WORDS, batch_sizes, length_batches, windows
from ..models.states import KnownStates, encode
from .decode import KnownTags, decode_frames, find_predicates
from .ilp import decode_frame
from .indexing import build_index, extend_index
from .light_verbs import nouns_pointed_at, without_stray_pointers
from .loss import labeller_loss
from .rolesets import RolesetIndex
from .scores import LabellerHead
from .targets import LabellerTargets, labeller_targets

_CATCH_UP = 6.0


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
        calibration: Sequence[float] = (),
        scorer: str = "lstm",
    ) -> None:
        settings = {"roles": list(roles), "rolesets": rolesets, "width": width, "dropout": dropout}
        super().__init__(encoder, settings | {"calibration": list(calibration), "scorer": scorer})
        self.labels = tuple(roles)
        self.rolesets = RolesetIndex(**rolesets)
        self._role_ids = {role: index for index, role in enumerate(roles, 1)}
        self.head = LabellerHead(
            encoder.width, width, self.rolesets, 1 + len(roles), dropout, scorer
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
        if not (roles := _roles_of(sentences)):
            raise InputError("the training data has no role spans; see `spacy-ssprpn convert`")
        return cls(encoder, roles, build_index(sentences, inventory), **settings)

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

    def frames(
        self,
        queries: Sequence[Query],
        known: KnownStates | None = None,
        tags: KnownTags | None = None,
    ) -> list[tuple[Frame, ...]]:
        """The best valid frames of each query."""
        core_roles = self.rolesets.core_roles
        return [
            self.finish(query, [decode_frame(frame, core_roles(frame.roleset)) for frame in scored])
            for query, scored in zip(queries, self.label(queries, known, tags), strict=True)
        ]

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        """What is left to do to a sentence's frames once their roles are chosen."""
        if query.predicates is None and self.rolesets.whole_verbs:
            frames = without_stray_pointers(frames)
        calibration = self.settings["calibration"]
        return tuple(calibrated(frame, *calibration) if calibration else frame for frame in frames)

    def label(
        self,
        queries: Sequence[Query],
        known: KnownStates | None = None,
        tags: KnownTags | None = None,
    ) -> list[list[ScoredFrame]]:
        """`known` holds states that this model's encoder has already given.

        Where it finds the predicates itself, every verb of `tags` is one. Format 1 ignores them.
        """
        tags = tags if tags and self.rolesets.whole_verbs else {}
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
        lengths = [len(part.words) for part in parts]
        with self.inference(sum(lengths)):
            for batch in length_batches(lengths, batch_sizes(self.encoder.device).words):
                for row, frame in self._label_batch([parts[k] for k in batch], known, tags):
                    index, start = origins[batch[row]]
                    found[index][start + frame.predicate] = frame.shifted(start)
        return [
            [frames[k] for k in query.predicates or sorted(frames)]
            for query, frames in zip(queries, found, strict=True)
        ]

    def _label_batch(
        self, queries: Sequence[Query], known: KnownStates | None, tags: KnownTags
    ) -> list[tuple[int, ScoredFrame]]:
        sentences = [query.words for query in queries]
        states = encode(self.encoder, sentences, known)
        all_given = all(query.predicates for query in queries)
        detected = [] if all_given else find_predicates(self.head, sentences, states, tags)
        places = [
            (row, position)
            for row, query in enumerate(queries)
            for position in query.predicates or detected[row]
        ]
        frames = list(decode_frames(self.head, sentences, states, places, self.labels))
        if self.rolesets.whole_verbs:
            free = [(row, frame) for row, frame in frames if queries[row].predicates is None]
            frames += decode_frames(
                self.head, sentences, states, nouns_pointed_at(free), self.labels
            )
        return frames


def _roles_of(sentences: Iterable[Sentence]) -> list[str]:
    """The commonest first."""
    frames = (frame for sentence in sentences for frame in sentence.frames or ())
    return list(dict(Counter(piece.label for f in frames for piece in pieces(f)).most_common()))
