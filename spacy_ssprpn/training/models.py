"""The models inside a pipeline: finding them, thawing them for training, and saving them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..adut.component import AdutSrl
from ..annotations.store import make_doc, read_sentences
from ..errors import InputError, SettingError
from ..files import atomic_folder, check_output
from ..pipeline.components.trainable import ModelPipe
from ..pipeline.components.weights import Weights
from ..pipeline.encoders.base import Encoder
from ..pipeline.labeller.model import Labeller
from ..pipeline.models.base import Model
from ..pipeline.models.storage import write_folder
from ..pipeline.parser.model import Parser
from ..scoring.calibration import fit_calibration, outcomes
from ..structures.sentences import Sentence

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


def extend_models(nlp: Language, sentences: Sequence[Sentence]) -> None:
    """Let each trained model give the tags, labels and rolesets of `sentences` too."""
    for weights in weights_in(nlp):
        if useful := list(filter(weights.model_class.learns_from, sentences)):
            weights.value = weights.get().extended(useful)


@contextmanager
def thawed(
    nlp: Language, sentences: Sequence[Sentence], int8: bool = False
) -> Iterator[list[Model]]:
    """The models that can learn from `sentences`, ready to train. The others are left alone.

    Shared encoders stay shared, and int8 ones end as int8. With `int8`, all do.
    """
    learners = [
        each for each in weights_in(nlp) if any(map(each.model_class.learns_from, sentences))
    ]
    if not learners:
        raise InputError("The training data has no trees or frames that this pipeline can learn.")
    models = [weights.for_training() for weights in learners]
    _share_parser(nlp, models)
    frozen = [model for model in models if model.encoder.frozen]
    copies = {encoder: encoder.trainable_copy() for encoder in {m.encoder for m in frozen}}
    for model in frozen:
        model.encoder = copies[model.encoder]
    yield models
    _freeze(models if int8 else frozen)


def _share_parser(nlp: Language, models: Sequence[Model]) -> None:
    """`adut_srl` saves a parser of its own, which would otherwise keep a second, stale encoder."""
    parsers = {model.encoder: model for model in models if isinstance(model, Parser)}
    for adut in (pipe for _, pipe in nlp.pipeline if isinstance(pipe, AdutSrl)):
        for labeller in (weights.get() for weights in adut.labellers):
            if labeller in models and labeller.encoder in parsers:
                adut.own_parser.value = parsers[labeller.encoder]


def calibrate(nlp: Language, gold: Sequence[Sentence]) -> None:
    """Make the last labeller's scores the chances that its arguments in `gold` are right."""
    models = [weights.get() for weights in weights_in(nlp)]
    for labeller in [model for model in models if isinstance(model, Labeller)][-1:]:
        labeller.settings["calibration"] = []
        docs = nlp.pipe(make_doc(nlp.vocab, [Sentence(sentence.words)]) for sentence in gold)
        found = outcomes(gold, (read_sentences(doc)[0] for doc in docs))
        labeller.settings["calibration"] = list(fit_calibration(found))


def _freeze(models: list[Model]) -> None:
    """Shrink for inference: int8 in the encoder, and head weights rounded to float16."""
    copies: dict[Encoder, Encoder] = {}
    for model in models:
        # Float encoders are loaded apart, even those that were trained as one.
        twin = next((each for each in copies if _are_equal(each, model.encoder)), model.encoder)
        if twin not in copies:
            copies[twin] = twin.frozen_copy()
        model.encoder = copies[twin] if copies[twin].frozen else model.encoder
        model.head.half().float()
        model.eval()


def _are_equal(one: Encoder, other: Encoder) -> bool:
    if one is other:
        return True
    if (one.kind, one.settings()) != (other.kind, other.settings()):
        return False
    pairs = zip(one.state_dict().values(), other.state_dict().values(), strict=True)
    return all(first.equal(second.to(first.device)) for first, second in pairs)


def check_model_output(output: Path, inputs: Iterable[Any], overwrite: bool) -> None:
    """A folder that holds only a checkpoint is a run to resume, not a result."""
    is_unfinished = output.is_dir() and all(CHECKPOINT in path.name for path in output.iterdir())
    check_output(output, inputs, overwrite or is_unfinished)


def save_trained(nlp: Language, output: Path) -> None:
    with atomic_folder(output) as folder:
        nlp.to_disk(folder)
    (output / CHECKPOINT).unlink(missing_ok=True)


def quantise_pipeline(nlp: Language) -> None:
    _freeze([weights.get() for weights in weights_in(nlp)])


def write_bundle(nlp: Language, output: Path) -> None:
    """Write a parser and a labeller with one encoder between them, quantised, into one folder."""
    quantise_pipeline(nlp)
    files: dict[str, bytes] = {}
    for weights in weights_in(nlp):
        for name, content in weights.get().to_files().items():
            if files.setdefault(name, content) != content:
                raise SettingError("Bundled models must share an encoder; see `encoder_from`.")
    write_folder(output, files)
