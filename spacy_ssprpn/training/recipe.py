"""Trains the components of a spaCy config together, with checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, cycle
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import fix_random_seed, load_config, load_model_from_config
from thinc.api import Config

from ..annotations.corpus import read_corpus
from ..errors import InputError, SettingError
from ..pipeline.components.examples import GoldCorpus
from ..pipeline.labeller.model import Labeller
from ..pipeline.models.base import Model
from ..pipeline.models.batching import TRAINING_WORDS
from ..pipeline.models.optimiser import multiply_in_int8, scale_dropout
from ..structures.sentences import Sentence
from .checkpoint import stored_names
from .distillation.shards import ShardFolder
from .loop import Schedule
from .models import (
    CHECKPOINT,
    calibrate,
    check_model_output,
    components_in,
    extend_models,
    save_trained,
    thawed,
    weights_in,
)
from .pruning import Pruning, prune
from .reporting import describe_scores
from .sources import Source, cycled
from .supervised import train_models

_RECURRENT: dict[str, Any] = {"scorer": "recurrent"}


@dataclass
class Recipe:
    """Holds the settings of `[schedule]` that the training loop itself does not need."""

    batch_words: int | None = None
    train_share: float = 1.0
    extra_share: float | list[float] = 0.0
    dropout_scale: float = 1.0
    train_pieces: bool = False
    int8: bool = False


def train_pipeline(
    config_path: Path, output: Path, overrides: dict[str, Any], overwrite: bool = False
) -> None:
    """Train the pipeline that a config describes, and save it.

    The weights of the last epoch are kept, so the dev corpus only reports.
    """
    if not config_path.is_file():
        raise InputError(f"{config_path}: no such config. Start from one in configs/.")
    config = load_config(config_path, overrides).interpolate()
    recipe, schedule, pruning = _read_sections(config_path, config)
    paths = {
        name: [Path(path) for path in _listed(config["paths"].get(name)) if path]
        for name in ("train", "extra", "dev", "calibration")
    }
    shares = _listed(recipe.extra_share)
    if paths["extra"] and len(shares) not in (1, len(paths["extra"])):
        raise SettingError(f"{config_path}: give one extra_share, or one for each of paths.extra")
    check_model_output(output, [config_path, *chain(*paths.values())], overwrite)
    train, dev, calibration = (
        [sentence for path in paths[name] for sentence in read_corpus(path)]
        for name in ("train", "dev", "calibration")
    )
    if not train:
        where = paths["train"][0] if paths["train"] else config_path
        raise InputError(f"{where}: no training sentences. Set --paths.train.")
    sources, samples = [cycled(train, recipe.train_share)], list(train)
    for path, share in zip(paths["extra"], cycle(shares)):
        source, sample = _open_extra(path, share, schedule.seed)
        sources.append(source)
        samples += sample

    fix_random_seed(schedule.seed)
    nlp = load_model_from_config(config, auto_fill=True)
    if _only_continues(nlp):
        extend_models(nlp, samples)
    else:
        nlp.initialize(GoldCorpus(nlp, samples))
    checkpoint = output / CHECKPOINT
    _keep_recurrent_scorer(nlp, checkpoint)
    with thawed(nlp, samples, recipe.int8) as models:
        if pruning:
            # A resumed run needs only the pruned shape, as the checkpoint has the weights.
            pruning = replace(pruning, matching_steps=0) if checkpoint.exists() else pruning
            prune(models, pruning, samples, max(TRAINING_WORDS, (recipe.batch_words or 0) // 3))
        _apply(recipe, models)
        report = (lambda: f"dev {describe_scores(models, dev)}") if dev else None
        train_models(models, sources, schedule, recipe.batch_words, checkpoint, report)
    if calibration:
        calibrate(nlp, calibration)
    save_trained(nlp, output)


def _apply(recipe: Recipe, models: Sequence[Model]) -> None:
    scale_dropout(models, recipe.dropout_scale)
    for model in models:
        if recipe.int8:
            multiply_in_int8(model)
        if recipe.train_pieces:
            if model.encoder.adapters:
                raise SettingError("Adapters leave the encoder as it is, so drop train_pieces.")
            model.encoder.requires_grad_(True)


def _keep_recurrent_scorer(nlp: Language, checkpoint: Path) -> None:
    """Let a run that an earlier release began go on with the labeller's head that it had then."""
    if any(".arguments.context." in name for name in stored_names(checkpoint)):
        for weights in weights_in(nlp):
            model = weights.get()
            if isinstance(model, Labeller):
                weights.value = Labeller(model.encoder, **model.settings | _RECURRENT)


def _only_continues(nlp: Language) -> bool:
    """Tell whether every component has its weights already, and none asks for another's encoder."""
    asks = any(each.get("encoder_from") for each in nlp.config["initialize"]["components"].values())
    are_ours = len(components_in(nlp)) == len(nlp.pipeline)
    return are_ours and not asks and all(weights.exists for weights in weights_in(nlp))


def _read_sections(path: Path, config: Config) -> tuple[Recipe, Schedule, Pruning | None]:
    options = dict(config.get("schedule", {}))
    own = {each.name: options.pop(each.name) for each in fields(Recipe) if each.name in options}
    try:
        pruning = Pruning(**config["pruning"]) if config.get("pruning") else None
        return Recipe(**own), Schedule(**options), pruning
    except TypeError as error:
        raise SettingError(f"{path}: [schedule] or [pruning] is not valid: {error}") from error


def _open_extra(path: Path, share: float, seed: int) -> tuple[Source, Sequence[Sentence]]:
    """Open an extra corpus as a `Source`, and return sentences to collect its labels from."""
    if path.is_dir():
        source = ShardFolder(path).source(share, seed)
        return source, source.portion(0)
    sentences = list(read_corpus(path))
    return cycled(sentences, share, seed), sentences


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else [value]
