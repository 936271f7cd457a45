"""Finds the models inside a pipeline, readies them for training, and saves them afterwards."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language

from ..annotations.plain_data import make_doc, read_sentences
from ..errors import InputError, SettingError
from ..files import atomic_folder, check_output, pipeline_entries
from ..pipeline.components.base import Component
from ..pipeline.components.weights import Weights
from ..pipeline.labeller.model import Labeller
from ..pipeline.models.base import Model
from ..pipeline.models.bundled import ADAPTERS, META
from ..pipeline.models.storage import pack, write_folder
from ..scoring.calibration import fit_calibration, outcomes
from ..structures.sentences import Sentence
from .sources import bundled_sentences

CHECKPOINT = "checkpoint.safetensors"
# The files of a saved model. `adut_srl` puts a name such as "base0" in front of each.
_MODEL_FILE = re.compile(
    r"((base|parser)\d+\.)?(parser|labeller|encoder|adut|boundaries|language)"
    r"\.(json|safetensors|settings\.json\.gz)"
)
# A factuality head is refitted to a trained encoder on this many sentences.
_REFIT_SENTENCES = 600
_GENERAL_STEP = 25


def components_in(nlp: Language) -> list[Component]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Component)]


def weights_in(nlp: Language) -> list[Weights[Any]]:
    """List the models that training changes: the parser and the labellers, also inside ADUT."""
    found = [weights for pipe in components_in(nlp) for weights in pipe.learners()]
    if not found:
        raise SettingError("The pipeline has no ss_prpn_parser, role_labeller or adut_srl.")
    return found


def extend_models(nlp: Language, sentences: Sequence[Sentence]) -> None:
    """Let each trained model give the tags, labels and rolesets of `sentences` too."""
    for weights in weights_in(nlp):
        if useful := list(filter(weights.model_class.learns_from, sentences)):
            weights.value = weights.get().extended(useful)


@contextmanager
def thawed(
    nlp: Language, sentences: Sequence[Sentence], int8: bool = False
) -> Iterator[list[Model]]:
    """Yield the models that can learn from `sentences`, on encoders that training may change.

    Models that shared an encoder still do. One that was in int8 or has adapters ends in int8, and
    with `int8` all do.
    """
    learners = [
        each for each in weights_in(nlp) if any(map(each.model_class.learns_from, sentences))
    ]
    if not learners:
        raise InputError("The training data has no trees or frames that this pipeline can learn.")
    models = [weights.for_training() for weights in learners]
    to_freeze = [
        model for model in models if int8 or model.encoder.frozen or model.encoder.adapters
    ]
    copies = {encoder: encoder.trainable_copy() for encoder in {m.encoder for m in models}}
    sample = [each.words for each in sentences[:: 1 + len(sentences) // _REFIT_SENTENCES]]
    # A tiny corpus alone would fit any encoder, and hide that the head no longer suits it.
    sample += bundled_sentences()[::_GENERAL_STEP]
    heads = [
        (model, model.factuality, _vectors(model, sample))
        for model in models
        if isinstance(model, Labeller) and model.factuality
    ]
    for model in models:
        model.thaw(copies[model.encoder])
    yield models
    _freeze(to_freeze)
    for labeller, head, before in heads:
        refitted = head.refitted(before, _vectors(labeller.eval(), sample))
        labeller.set_factuality(refitted.to_text() if refitted else "")
    for pipe in components_in(nlp):
        pipe.after_training(models)


def _vectors(model: Model, sentences: Sequence[tuple[str, ...]]) -> torch.Tensor:
    return torch.cat([states.vectors for states in model.encode(sentences)])


def calibrate(nlp: Language, gold: Sequence[Sentence]) -> None:
    """Fit the last labeller's calibration on `gold`, so that its scores are probabilities."""
    models = [weights.get() for weights in weights_in(nlp)]
    for labeller in [model for model in models if isinstance(model, Labeller)][-1:]:
        labeller.settings["calibration"] = []
        docs = nlp.pipe(make_doc(nlp.vocab, [Sentence(sentence.words)]) for sentence in gold)
        found = outcomes(gold, (read_sentences(doc)[0] for doc in docs))
        labeller.settings["calibration"] = list(fit_calibration(found))


def quantise_pipeline(nlp: Language) -> None:
    models = [weights.get() for weights in weights_in(nlp)]
    _freeze(models)
    for pipe in components_in(nlp):
        pipe.after_training(models)


def _freeze(models: Sequence[Model]) -> None:
    """Shrink models for inference: int8 in the encoder, and head weights rounded to float16."""
    copies = {encoder: encoder.frozen_copy() for encoder in {model.encoder for model in models}}
    for model in models:
        model.encoder = copies[model.encoder]
        model.head.half().float()
        model.eval()


def check_model_output(output: Path, inputs: Iterable[Any], overwrite: bool) -> None:
    """Refuse an output that would be lost. A folder with only a checkpoint is a run to resume."""
    is_unfinished = output.is_dir() and all(CHECKPOINT in path.name for path in output.iterdir())
    check_output(output, inputs, overwrite or is_unfinished)


def save_trained(nlp: Language, output: Path) -> None:
    """Save the whole pipeline. If it has just trained adapters, save their small form inside it."""
    encoders = {weights.get().encoder for weights in weights_in(nlp)}
    with atomic_folder(output, saved_model_files(output)) as folder:
        nlp.to_disk(folder)
        if len(encoders) == 1 and encoders.pop().adapters:
            write_bundle(nlp, folder / ADAPTERS)
    (output / CHECKPOINT).unlink(missing_ok=True)


def saved_model_files(output: Path) -> Iterator[Path]:
    """Yield the names of the models' files that an earlier save left in a folder.

    A new save removes them. Otherwise old adapters, or a component that the new pipeline lacks,
    would still be found and loaded.
    """
    for folder in (output / name for name in ("", ADAPTERS, *pipeline_entries(output))):
        is_linked = folder != output and folder.is_symlink()
        if not is_linked and any(folder.glob("*encoder.safetensors")):
            files = (file for file in folder.iterdir() if _MODEL_FILE.fullmatch(file.name))
            yield from (file.relative_to(output) for file in files)


def write_bundle(nlp: Language, output: Path) -> None:
    """Write a parser and a labeller into one folder, with their one encoder or its adapters."""
    files = {META: json.dumps({"lang": nlp.lang}).encode()}
    for model in (weights.get() for weights in weights_in(nlp)):
        encoder = model.encoder.adapters or model.encoder
        for name, content in pack(model.file_stem, model.settings, encoder, model.head).items():
            if files.setdefault(name, content) != content:
                raise SettingError("Bundled models must share an encoder; see `encoder_from`.")
    write_folder(output, files)
