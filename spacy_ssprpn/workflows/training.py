"""Training the components of a spaCy config together, with checkpoints."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import fix_random_seed, load_config, load_model_from_config

from ..annotations.corpus import read_corpus
from ..components.examples import make_example
from ..components.trainable import ModelPipe
from ..errors import InputError, SettingError
from ..models.base import Model
from ..models.labeller import Labeller
from ..models.parser import Parser
from ..models.storage import write_folder
from ..scoring.brackets import evalb
from ..scoring.roles import score_roles
from ..structures.frames import Query
from ..structures.sentences import Sentence
from ..training.loop import Schedule
from ..training.supervised import train_models


def train_pipeline(config_path: Path, output: Path, overrides: dict[str, Any]) -> None:
    """Reads `[nlp]`, `[components]`, `[initialize]`, `[paths]` and `[schedule]`.

    The weights of the last epoch are kept, so the dev corpus only reports.
    """
    if not config_path.is_file():
        raise InputError(f"{config_path}: no such config. Start from one in configs/.")
    config = load_config(config_path, overrides).interpolate()
    options = dict(config.get("schedule", {}))
    batch_words, extra_share = options.pop("batch_words", 700), options.pop("extra_share", 0.0)
    try:
        schedule = Schedule(**options)
    except TypeError as error:
        raise SettingError(f"{config_path}: [schedule] is not valid: {error}") from error
    paths = [config["paths"].get(name) for name in ("train", "extra", "dev")]
    train, extra, dev = (list(read_corpus(path)) if path else [] for path in paths)
    if not train:
        raise InputError(f"{paths[0] or config_path}: no training sentences. Set --paths.train.")

    fix_random_seed(schedule.seed)
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.initialize(lambda: (make_example(nlp, sentence) for sentence in train + extra))
    models = [pipe.network for pipe in _model_pipes(nlp)]
    for model in models:
        model.encoder = model.encoder.trainable_copy()
    report = (lambda: ", ".join(_dev_score(model, dev) for model in models)) if dev else None
    checkpoint = output / "checkpoint.safetensors"
    train_models(models, train, schedule, batch_words, extra, extra_share, checkpoint, report)
    nlp.to_disk(output)
    checkpoint.unlink(missing_ok=True)


def _model_pipes(nlp: Language) -> list[ModelPipe[Any]]:
    pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ModelPipe)]
    if not pipes:
        raise SettingError("The pipeline has neither an ss_prpn_parser nor a role_labeller.")
    return pipes


def _dev_score(model: Model, dev: Sequence[Sentence]) -> str:
    gold = [sentence for sentence in dev if model.learns_from(sentence)]
    if isinstance(model, Parser):
        trees = model.parse([sentence.words for sentence in gold])
        parsed = [replace(s, tree=tree) for s, tree in zip(gold, trees, strict=True)]
        return f"dev bracket F1 {100 * evalb(gold, parsed).f1:.2f}"
    assert isinstance(model, Labeller)
    queries = [Query(s.words, tuple(frame.predicate for frame in s.frames or ())) for s in gold]
    labelled = [replace(s, frames=f) for s, f in zip(gold, model.frames(queries), strict=True)]
    return f"dev role F1 {100 * score_roles(gold, labelled).f1:.2f} (predicates given)"


def quantise_pipeline(nlp: Language) -> None:
    for pipe in _model_pipes(nlp):
        pipe.network.freeze()


def write_bundle(nlp: Language, folder: Path) -> None:
    """Write a parser and a labeller with one encoder between them, quantised, into one folder."""
    quantise_pipeline(nlp)
    files: dict[str, bytes] = {}
    for pipe in _model_pipes(nlp):
        for name, content in pipe.network.to_files().items():
            if files.setdefault(name, content) != content:
                raise SettingError("Bundled models must share an encoder; see `encoder_from`.")
    write_folder(folder, files)
