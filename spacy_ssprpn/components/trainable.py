"""The spaCy side of a model: batching, training and storage."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..annotations.extensions import register_extensions
from ..annotations.segmentation import find_sentences, model_words
from ..annotations.store import read_sentences
from ..boundaries.splitters import default_splitter, read_splitter
from ..errors import ModelError, SettingError
from ..models.base import Model
from ..models.batching import length_batches
from ..models.bundled import ENGLISH
from ..models.storage import Files, Folder, write_folder
from ..networks.device import resolve_device
from ..networks.encoders.base import Encoder
from ..structures.sentences import Sentence
from ..training.optimiser import make_optimiser, mixed_precision, take_step
from .encoders import EncoderBuilder
from .runtime import Lazy, annotate_stream, guard_fork, language_problem

M = TypeVar("M", bound=Model)


class ModelPipe(TrainablePipe, Generic[M]):
    """With no `encoder` the model is the bundled one; with one, `initialize` makes a new model."""

    model_class: type[M]

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        encoder: EncoderBuilder | None,
        device: str,
        scorer: Callable[..., dict[str, Any]],
    ) -> None:
        resolve_device(device)
        register_extensions()
        self.vocab, self.name, self.scorer = vocab, name, scorer
        self.splitter = default_splitter(vocab.lang)
        self.cfg: dict[str, Any] = {}
        self.device, self._build_encoder = device, encoder
        # Raised on use and not here, as weights may yet come from training or from disk.
        self._why_no_weights = (
            f"{name} has an `encoder` setting but no weights yet. Train it, or leave `encoder` "
            "out to use the bundled model."
            if encoder
            else language_problem(name, vocab.lang)
        )
        bundled = partial(self.model_class.from_files, Folder(ENGLISH), device)
        self.model = Lazy(
            partial(_refuse, self._why_no_weights) if self._why_no_weights else bundled
        )
        self._optimiser: torch.optim.Optimizer | None = None

    @property
    def network(self) -> M:
        return self.model.get()

    @network.setter
    def network(self, model: M) -> None:
        self.model.value, self._optimiser = model.to(resolve_device(self.device)).eval(), None

    @property
    def labels(self) -> tuple[str, ...]:
        untrained = self._why_no_weights and self.model.value is None
        return () if untrained else self.network.labels

    @property
    def label_data(self) -> None:
        """Labels always come from the training data, so `spacy init labels` has none to store."""

    def _analyse(self, sentences: list[tuple[str, ...]]) -> Sequence[Any]:
        raise NotImplementedError

    def _write(self, tokens: list[Token], analysis: Any) -> None:
        raise NotImplementedError

    def predict(self, docs: Iterable[Doc]) -> list[tuple[list[Token], Any]]:
        """Each sentence's words with their analysis. Sets sentence starts where there are none."""
        guard_fork()
        sentences = [tokens for doc in docs for tokens in find_sentences(doc, self.splitter)]
        words = [model_words(tokens) for tokens in sentences]
        return list(zip(sentences, self._analyse(words), strict=True))

    def set_annotations(self, docs: Iterable[Doc], scores: list[tuple[list[Token], Any]]) -> None:
        for tokens, analysis in scores:
            self._write(tokens, analysis)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return annotate_stream(self, self._annotate, stream, batch_size)

    def _annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def _initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        create: Callable[[Encoder, list[Sentence]], M],
        nlp: Language | None = None,
        encoder_from: str | None = None,
    ) -> None:
        sentences = _gold_sentences(get_examples())
        annotated = [s for s in sentences if self.model_class.learns_from(s)]
        if nlp is not None and encoder_from:
            self.network = create(nlp.get_pipe(encoder_from).network.encoder, annotated)  # type: ignore[attr-defined]
        elif self._build_encoder and (annotated or self.model.value is None):
            self.network = create(self._build_encoder([s.words for s in sentences]), annotated)
        else:
            # `nlp.initialize()` without data must not cost a pipeline its weights.
            self._check_labels(annotated)

    def _check_labels(self, sentences: Sequence[Sentence]) -> None:
        found = {label for sentence in sentences for label in self.model_class.labels_of(sentence)}
        if found and (new := sorted(found.difference(self.labels))):
            raise SettingError(
                f"{self.name} cannot learn labels that its model lacks: {', '.join(new[:8])}. "
                "Set its `encoder` to train a new model."
            )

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
        model = self.network
        sentences = [s for s in _gold_sentences(examples) if model.learns_from(s)]
        if self._optimiser is None:
            self._check_labels(sentences)
            model.encoder = model.encoder.trainable_copy()
            self._optimiser = make_optimiser(model)
        lengths = [len(sentence) for sentence in sentences]
        model.train()
        try:
            for batch in length_batches(lengths):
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

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """thinc's averaged parameters hold no torch weights."""
        yield

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_folder(path, self.network.to_files() | self.splitter.to_files())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "ModelPipe[M]":
        self.network = self.model_class.from_files(Folder(path), self.device)
        self.splitter = read_splitter(Folder(path), path)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.network.to_files() | self.splitter.to_files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "ModelPipe[M]":
        files = unpack_files(bytes_data, self.name)
        self.network = self.model_class.from_files(files, self.device)
        self.splitter = read_splitter(files, f"the bytes of {self.name}")
        return self


def unpack_files(data: bytes, name: str) -> Files:
    try:
        return dict(srsly.msgpack_loads(data))
    except (ValueError, TypeError) as error:
        raise ModelError(f"The bytes given to {name} are corrupt. Save it again.") from error


def _gold_sentences(examples: Iterable[Example]) -> list[Sentence]:
    return [sentence for example in examples for sentence in read_sentences(example.reference)]


def _refuse(reason: str) -> Any:
    raise ModelError(reason)
