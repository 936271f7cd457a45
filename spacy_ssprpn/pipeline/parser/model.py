"""Puts the parser together from an encoder, a head, and the labels that it knows."""

from collections.abc import Iterable, Sequence
from typing import Any

from torch import Tensor

from ...errors import InputError, SettingError
from ...structures.sentences import Sentence
from ...structures.trees import UNLABELLED, Tree
from ..encoders.base import Encoder, Words
from ..models.base import Model
from ..models.batching import MAX_WINDOW_WORDS
from .decode import check_decoder_name, decode_trees, join_windows
from .labels import TreeLabels
from .loss import LossWeights, parser_loss
from .network import ParserHead
from .targets import ParserTargets, parser_targets


class Parser(Model):
    """Parses sentences into trees, and gives the loss from which it learns to.

    `chains` are the unary label chains that it knows. With none, its trees are binary and have only
    `X` nodes. `decoder` is its default way to build a tree. The weights are those of its loss.
    """

    file_stem = "parser"
    head: ParserHead

    def __init__(
        self,
        encoder: Encoder,
        chains: Sequence[Sequence[str]] = (),
        tags: Sequence[str] = (UNLABELLED,),
        functions: Sequence[Sequence[str]] = (),
        decoder: str = "chart",
        width: int = 192,
        dropout: float = 0.1,
        alpha: float = 0.5,
        distance_weight: float = 0.5,
        span_weight: float = 1.0,
    ) -> None:
        self.known = TreeLabels(chains, tags, functions)
        settings = self.known.settings() | {
            "decoder": decoder,
            "width": width,
            "dropout": dropout,
            "alpha": alpha,
            "distance_weight": distance_weight,
            "span_weight": span_weight,
        }
        super().__init__(encoder, settings)
        self.labels = self.labels_in(settings)
        self.weights = LossWeights(alpha, distance_weight, span_weight)
        self.head = ParserHead(encoder, width, self.known, dropout)
        self.check_decoder(decoder)

    @classmethod
    def create(cls, encoder: Encoder, sentences: Iterable[Sentence], **settings: Any) -> "Parser":
        """Make an untrained parser for the labels and tags of `sentences`."""
        trees = [sentence.tree for sentence in sentences if sentence.tree]
        if not trees:
            raise InputError("the training data has no trees; see `spacy-ssprpn convert`")
        return cls(encoder, **TreeLabels((), (), ()).extended(trees).settings(), **settings)

    @staticmethod
    def labels_in(settings: dict[str, Any]) -> tuple[str, ...]:
        labels = {label for chain in settings["chains"] for label in chain}
        return tuple(sorted(labels)) or (UNLABELLED,)

    @property
    def labelled(self) -> bool:
        return self.known.labelled

    def check_decoder(self, decoder: str) -> None:
        check_decoder_name(decoder)
        weight = "span_weight" if decoder == "chart" else "distance_weight"
        if not self.settings[weight]:
            raise SettingError(f'decoder "{decoder}" needs a model trained with {weight} above 0')

    @staticmethod
    def learns_from(sentence: Sentence) -> bool:
        return sentence.tree is not None and 0 < len(sentence) <= MAX_WINDOW_WORDS

    def can_learn(self, sentences: Sequence[Sentence]) -> bool:
        return self._settings_for(sentences) == self.known.settings()

    def _settings_for(self, sentences: Sequence[Sentence]) -> dict[str, Any]:
        return self.known.extended([s.tree for s in sentences if s.tree]).settings()

    def _targets(self, sentences: Sequence[Sentence]) -> ParserTargets:
        trees = [sentence.tree for sentence in sentences if sentence.tree]
        return parser_targets(trees, self.known, distances=bool(self.weights.distances))

    def _loss(self, states: Tensor, targets: ParserTargets) -> Tensor:
        return parser_loss(self.head, states, targets, self.labelled, self.weights)

    def parse(
        self, sentences: Sequence[Words], decoder: str | None = None, states: Sequence[object] = ()
    ) -> list[Tree]:
        """Return a tree for each sentence. Their `states`, from `encode`, save encoding again."""
        decoder = decoder or self.settings["decoder"]
        self.check_decoder(decoder)
        parts: list[dict[int, Tree]] = [{} for _ in sentences]
        with self.inference(sum(map(len, sentences))):
            for batch, vectors in self._batches(sentences, states):
                scores = self.head(vectors, [len(window.words) for window in batch])
                trees = decode_trees(self.head, scores, self.known, decoder)
                for window, tree in zip(batch, trees, strict=True):
                    parts[window.sentence][window.start] = tree
        return [join_windows([trees[start] for start in sorted(trees)]) for trees in parts]
