"""The spaCy side of a model: batching, training and storage."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Token
from spacy.training import Example
from thinc.api import Optimizer

from ...annotations.extensions import register_extensions
from ...annotations.store import read_sentences
from ...errors import ModelError
from ...structures.sentences import Sentence
from ..encoders.base import Encoder
from ..encoders.registry import EncoderBuilder
from ..layers.device import check_device
from ..models.base import Model
from ..models.batching import batch_sizes, length_batches
from ..models.optimiser import make_optimiser, mixed_precision, take_step
from ..models.storage import Files, Folder, write_folder
from ..sentences.finding import find_sentences
from ..sentences.splitters import default_splitter, read_splitter
from .examples import GoldCorpus
from .runtime import InEveryProcess, annotate_stream, guard_fork, language_problem
from .sharing import sharing_in
from .weights import Weights, bundled_folder

M = TypeVar("M", bound=Model)


class ModelPipe(TrainablePipe, Generic[M]):
    """With no `encoder` the model is the bundled one; with one, `initialize` makes a new model."""

    model_class: type[M]

    def __init__(
        self,
        nlp: Language,
        name: str,
        encoder: EncoderBuilder | None,
        device: str,
        scorer: Callable[..., dict[str, Any]],
    ) -> None:
        check_device(device)
        self.registrations = [InEveryProcess(register_extensions)]
        self.vocab, self.name, self.scorer = nlp.vocab, name, scorer
        self.splitter = default_splitter(nlp.vocab.lang)
        self.cfg: dict[str, Any] = {}
        self.sharing, self._build_encoder = sharing_in(nlp), encoder
        # Raised on use and not here, as weights may yet come from training or from disk.
        self._why_no_weights = (
            f"{name} has an `encoder` setting but no weights yet. Train it, or leave `encoder` "
            "out to use the bundled model."
            if encoder
            else language_problem(name, nlp.vocab.lang)
        )
        self.model = Weights(self.model_class, partial(bundled_folder, self._why_no_weights))
        self.model.device, self.model.sharing = device, self.sharing
        self._optimiser: torch.optim.Optimizer | None = None

    @property
    def network(self) -> M:
        return self.model.get()

    @network.setter
    def network(self, model: M) -> None:
        self.model.value, self._optimiser = model.eval(), None

    @property
    def has_weights(self) -> bool:
        return self.model.value is not None or not self._why_no_weights

    @property
    def labels(self) -> tuple[str, ...]:
        return self.network.labels if self.has_weights else ()

    @property
    def label_data(self) -> None:
        """Labels always come from the training data, so `spacy init labels` has none to store."""

    def _analyse(self, docs: list[Doc], sentences: list[Sequence[Token]]) -> Sequence[Any]:
        raise NotImplementedError

    def _write(self, tokens: Sequence[Token], analysis: Any) -> None:
        raise NotImplementedError

    def predict(self, docs: Iterable[Doc]) -> list[tuple[Sequence[Token], Any]]:
        """Each sentence's words with their analysis. Sets sentence starts where there are none."""
        guard_fork()
        docs = list(docs)
        sentences = [tokens for doc in docs for tokens in find_sentences(doc, self.splitter)]
        return list(zip(sentences, self._analyse(docs, sentences), strict=True))

    def set_annotations(
        self, docs: Iterable[Doc], scores: list[tuple[Sequence[Token], Any]]
    ) -> None:
        for tokens, analysis in scores:
            self._write(tokens, analysis)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return annotate_stream(self, self._annotate, stream, batch_size, self.model.device)

    def _annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def _initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        create: Callable[[Encoder, list[Sentence]], M],
        nlp: Language | None,
        shared: Encoder | None = None,
    ) -> None:
        """A model is new only if its encoder is. Otherwise it keeps all that it has learnt."""
        if nlp is not None:
            # spaCy builds its optimiser without filling in variables such as ${schedule.rate}.
            nlp.config["training"]["optimizer"] = nlp.config.interpolate()["training"]["optimizer"]
        if isinstance(get_examples, GoldCorpus):
            sentences = get_examples.sentences
        else:
            sentences = _gold_sentences(get_examples())
        annotated = [s for s in sentences if self.model_class.learns_from(s)]
        if shared is not None:
            if not self.has_weights or self.network.encoder is not shared:
                self.network = create(shared, annotated)
        # `nlp.initialize()` without data must not cost a pipeline its weights.
        elif self._build_encoder and (annotated or not self.has_weights):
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
        """Dropout is the model's own setting, so `drop` has no effect."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        sentences = [s for s in _gold_sentences(examples) if self.model_class.learns_from(s)]
        if not sentences:
            return losses
        if not self.network.can_learn(sentences):
            self.network = self.network.extended(sentences)
        model = self.model.for_training()
        if self._optimiser is None:
            model.encoder = model.encoder.trainable_copy()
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
        """Takes the rate from spaCy's optimiser, and steps with torch's faster AdamW."""
        if self._optimiser is not None:
            take_step(self._optimiser, sgd.learn_rate)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:  # type: ignore[override]
        """thinc's averaged parameters hold no torch weights. spaCy steps through a generator."""
        yield

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_folder(path, self._to_files())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "ModelPipe[M]":
        return self._from_files(Folder(path), str(path))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._to_files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "ModelPipe[M]":
        return self._from_files(unpack_files(bytes_data, self.name), f"the bytes of {self.name}")

    def _to_files(self) -> dict[str, bytes]:
        return self.network.to_files() | self.splitter.to_files()

    def _from_files(self, files: Files, source: str) -> "ModelPipe[M]":
        self.model.restore(files)
        self.splitter, self._optimiser = read_splitter(files, source), None
        return self


def unpack_files(data: bytes, name: str) -> Files:
    try:
        return dict(srsly.msgpack_loads(data))
    except (ValueError, TypeError) as error:
        raise ModelError(f"The bytes given to {name} are corrupt. Save it again.") from error


def _gold_sentences(examples: Iterable[Example]) -> list[Sentence]:
    return [sentence for example in examples for sentence in read_sentences(example.reference)]
