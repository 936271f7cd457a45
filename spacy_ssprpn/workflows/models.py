"""The models inside a pipeline: finding them, thawing them for training, and saving them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..components.adut import AdutSrl
from ..components.trainable import ModelPipe
from ..components.weights import Weights
from ..errors import SettingError
from ..files import atomic_folder, check_output
from ..models.base import Model
from ..models.storage import write_folder

CHECKPOINT = "checkpoint.safetensors"


def weights_in(nlp: Language) -> list[Weights[Any]]:
    """Those of the parser, the labeller, and the labellers inside `adut_srl`."""
    found: list[Weights[Any]] = []
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, ModelPipe):
            found.append(pipe.model)
        elif isinstance(pipe, AdutSrl):
            found += pipe.labellers
    if not found:
        raise SettingError("The pipeline has no ss_prpn_parser, role_labeller or adut_srl.")
    return found


@contextmanager
def thawed(nlp: Language) -> Iterator[list[Model]]:
    """The models, ready to train. Shared encoders stay shared, and int8 ones end as int8."""
    models = [weights.for_training() for weights in weights_in(nlp)]
    frozen = [model for model in models if model.encoder.frozen]
    copies = {encoder: encoder.trainable_copy() for encoder in {m.encoder for m in frozen}}
    for model in frozen:
        model.encoder = copies[model.encoder]
    yield models
    freeze_models(frozen)


def freeze_models(models: list[Model]) -> None:
    """Shrink for inference: int8 in the encoder, and head weights rounded to float16."""
    copies = {encoder: encoder.frozen_copy() for encoder in {model.encoder for model in models}}
    for model in models:
        model.encoder = copies[model.encoder]
        model.head.half().float()
        model.eval()


def check_model_output(output: Path, inputs: Iterable[Any], overwrite: bool) -> None:
    """A folder that holds only a checkpoint is a run to resume, not a result."""
    is_unfinished = output.is_dir() and all(CHECKPOINT in path.name for path in output.iterdir())
    check_output(output, inputs, overwrite or is_unfinished)


def save_trained(nlp: Language, output: Path) -> None:
    with atomic_folder(output) as folder:
        nlp.to_disk(folder)
    (output / CHECKPOINT).unlink(missing_ok=True)


def quantise_pipeline(nlp: Language) -> None:
    freeze_models([weights.get() for weights in weights_in(nlp)])


def write_bundle(nlp: Language, output: Path) -> None:
    """Write a parser and a labeller with one encoder between them, quantised, into one folder."""
    quantise_pipeline(nlp)
    files: dict[str, bytes] = {}
    for weights in weights_in(nlp):
        for name, content in weights.get().to_files().items():
            if files.setdefault(name, content) != content:
                raise SettingError("Bundled models must share an encoder; see `encoder_from`.")
    write_folder(output, files)
