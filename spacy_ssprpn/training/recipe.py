"""Training the components of a spaCy config together, with checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import chain, cycle
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import fix_random_seed, load_config, load_model_from_config

from ..adut.component import AdutSrl
from ..annotations.corpus import read_corpus
from ..errors import InputError, SettingError
from ..pipeline.components.examples import GoldCorpus
from ..pipeline.components.trainable import ModelPipe
from ..pipeline.models.optimiser import multiply_in_int8, scale_dropout
from ..structures.sentences import Sentence
from .distillation.shards import ShardFolder
from .loop import Schedule
from .models import CHECKPOINT, calibrate, check_model_output, extend_models, save_trained, thawed
from .reporting import describe_scores
from .sources import Source, cycled
from .supervised import train_models


@dataclass
class Recipe:
    """What `[schedule]` holds besides the loop's own `Schedule`."""

    batch_words: int | None = None
    train_share: float = 1.0
    extra_share: float | list[float] = 0.0
    dropout_scale: float = 1.0
    train_pieces: bool = False
    int8: bool = False


def train_pipeline(
    config_path: Path, output: Path, overrides: dict[str, Any], overwrite: bool = False
) -> None:
    """Reads `[nlp]`, `[components]`, `[initialize]`, `[paths]` and `[schedule]`.

    The weights of the last epoch are kept, so the dev corpus only reports.
    """
    if not config_path.is_file():
        raise InputError(f"{config_path}: no such config. Start from one in configs/.")
    config = load_config(config_path, overrides).interpolate()
    recipe, schedule = _read_schedule(config_path, dict(config.get("schedule", {})))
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
    with thawed(nlp, samples, recipe.int8) as models, scale_dropout(models, recipe.dropout_scale):
        for model in models:
            if recipe.int8:
                multiply_in_int8(model)
            if recipe.train_pieces:
                model.encoder.requires_grad_(True)
        report = (lambda: f"dev {describe_scores(models, dev)}") if dev else None
        train_models(models, sources, schedule, recipe.batch_words, output / CHECKPOINT, report)
    if calibration:
        calibrate(nlp, calibration)
    save_trained(nlp, output)


def _only_continues(nlp: Language) -> bool:
    """Whether every component has its weights already, and none asks for another's encoder."""
    asks = any(each.get("encoder_from") for each in nlp.config["initialize"]["components"].values())
    return not asks and all(
        isinstance(pipe, AdutSrl) or (isinstance(pipe, ModelPipe) and pipe.has_weights)
        for _, pipe in nlp.pipeline
    )


def _read_schedule(config_path: Path, options: dict[str, Any]) -> tuple[Recipe, Schedule]:
    own = {each.name: options.pop(each.name) for each in fields(Recipe) if each.name in options}
    try:
        return Recipe(**own), Schedule(**options)
    except TypeError as error:
        raise SettingError(f"{config_path}: [schedule] is not valid: {error}") from error


def _open_extra(path: Path, share: float, seed: int) -> tuple[Source, Sequence[Sentence]]:
    """Also the sentences that the models take their labels from: of shards, the first epoch's."""
    if path.is_dir():
        source = ShardFolder(path).source(share, seed)
        return source, source.portion(0)
    sentences = list(read_corpus(path))
    return cycled(sentences, share, seed), sentences


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else [value]
