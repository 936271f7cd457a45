"""Gives spaCy's training loop what it needs of a component with one model."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Optimizer

from ...annotations.plain_data import read_sentences
from ...errors import SettingError
from ...structures.sentences import Sentence
from ..encoders.base import Encoder
from ..encoders.registry import EncoderBuilder
from ..languages import language_problem, weights_for
from ..models.base import Model
from ..models.batching import batch_sizes, length_batches
from ..models.optimiser import make_optimiser, mixed_precision, take_step
from ..models.storage import Files
from ..sentences.splitters import read_splitter
from .base import Component
from .examples import GoldCorpus
from .weights import Weights

M = TypeVar("M", bound=Model)


class ModelPipe(Component, TrainablePipe, Generic[M]):
    """Wraps one model as a trainable pipe: loaded from `weights`, or built anew on `encoder`."""

    model_class: type[M]

    def __init__(
        self,
        nlp: Language,
        name: str,
        encoder: EncoderBuilder | None,
        weights: str | None,
        device: str,
        scorer: Callable[..., dict[str, Any]],
    ) -> None:
        if encoder and weights:
            raise SettingError(f"{name} has both `encoder` and `weights`. Leave one of them out.")
        weights = weights_for(weights, nlp.vocab.lang)
        Component.__init__(self, nlp, name, device, weights)
        self.vocab, self.scorer, self._build_encoder = nlp.vocab, scorer, encoder
        self.cfg: dict[str, Any] = {}
        self.model = Weights(self.model_class, weights)
        self._adopt(self.model)
        if encoder:
            self.model.problem = (
                f"{name} has an `encoder` setting but no weights yet. Train it, or leave `encoder` "
                "out to use the bundled model."
            )
        else:
            self.model.problem = language_problem(weights, nlp.vocab.lang)
        self._optimiser: torch.optim.Optimizer | None = None

    @property
    def network(self) -> M:
        return self.model.get()

    @network.setter
    def network(self, model: M) -> None:
        self.model.value, self._optimiser = model.eval(), None

    def learners(self) -> list[Weights[Any]]:
        return [self.model]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels

    @property
    def label_data(self) -> None:
        """Return nothing for `spacy init labels`, since labels come from the training data."""

    def _annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def _initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        create: Callable[[Encoder, list[Sentence]], M],
        nlp: Language | None,
        shared: Encoder | None = None,
    ) -> None:
        """Make a new model if there is a new encoder, or else keep what this one has learnt."""
        if nlp is not None:
            # spaCy builds its optimiser without filling in variables such as ${schedule.rate}.
            nlp.config["training"]["optimizer"] = nlp.config.interpolate()["training"]["optimizer"]
        if isinstance(get_examples, GoldCorpus):
            sentences = get_examples.sentences
        else:
            sentences = _gold_sentences(get_examples())
        annotated = [s for s in sentences if self.model_class.learns_from(s)]
        if shared is not None:
            # Weights that are still unread can share only an encoder that was read from files.
            may_share = self.model.value is not None or (self.model.exists and shared.is_pooled)
            if not may_share or self.network.encoder is not shared:
                self.network = create(shared, annotated)
        # `nlp.initialize()` without data must not cost a pipeline its weights.
        elif self._build_encoder and (annotated or not self.model.exists):
            encoder = self._build_encoder([sentence.words for sentence in sentences])
            encoder.settings()  # one that cannot be saved fails now, and not after training
            self.network = create(encoder, annotated)
        if annotated and not self.network.can_learn(annotated):
            self.network = self.network.extended(annotated)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. Dropout is the model's own setting, so `drop` has no effect."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        sentences = [s for s in _gold_sentences(examples) if self.model_class.learns_from(s)]
        if not sentences:
            return losses
        if not self.network.can_learn(sentences):
            self.network = self.network.extended(sentences)
        model = self.model.for_training()
        if self._optimiser is None:
            model.thaw(model.encoder.trainable_copy())
            self._optimiser = make_optimiser(model)
        lengths = [len(sentence) for sentence in sentences]
        model.train()
        try:
            for batch in length_batches(lengths, batch_sizes(model.encoder.device).words):
                share = sum(lengths[k] for k in batch) / sum(lengths)
                with mixed_precision(model):
                    loss = share * model.loss([sentences[k] for k in batch])
                loss.backward()
                losses[self.name] += loss.item()
        finally:
            model.eval()
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Take a step with torch's faster AdamW, at the rate of spaCy's optimiser."""
        if self._optimiser is not None:
            take_step(self._optimiser, sgd.learn_rate)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:  # type: ignore[override]
        """Change nothing, since thinc's averaged parameters hold no torch weights."""
        yield

    def _to_files(self) -> dict[str, bytes]:
        return self.network.to_files() | self.splitter.to_files()

    def _from_files(self, files: Files, source: str) -> None:
        self.model.restore(files)
        self.splitter, self._optimiser = read_splitter(files, source), None


def _gold_sentences(examples: Iterable[Example]) -> list[Sentence]:
    return [sentence for example in examples for sentence in read_sentences(example.reference)]
