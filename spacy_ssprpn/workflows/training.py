"""Training the components of a spaCy config together, with checkpoints."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.util import fix_random_seed, load_config, load_model_from_config

from ..annotations.corpus import read_corpus
from ..components.examples import make_example
from ..errors import InputError, SettingError
from ..training.loop import Schedule
from ..training.optimiser import multiply_in_int8
from ..training.reporting import describe_scores
from ..training.sources import cycled
from ..training.supervised import train_models
from .models import CHECKPOINT, check_model_output, save_trained, thawed


def train_pipeline(
    config_path: Path, output: Path, overrides: dict[str, Any], overwrite: bool = False
) -> None:
    """Reads `[nlp]`, `[components]`, `[initialize]`, `[paths]` and `[schedule]`.

    The weights of the last epoch are kept, so the dev corpus only reports.
    """
    if not config_path.is_file():
        raise InputError(f"{config_path}: no such config. Start from one in configs/.")
    config = load_config(config_path, overrides).interpolate()
    options = dict(config.get("schedule", {}))
    batch_words, int8 = options.pop("batch_words", 700), options.pop("int8", False)
    train_path, dev_path = config["paths"].get("train"), config["paths"].get("dev")
    extra_paths = _listed(config["paths"].get("extra") or [])
    shares = _listed(options.pop("extra_share", 0.0))
    if len(shares) not in (1, len(extra_paths)):
        raise SettingError(f"{config_path}: give one extra_share, or one for each of paths.extra")
    try:
        schedule = Schedule(**options)
    except TypeError as error:
        raise SettingError(f"{config_path}: [schedule] is not valid: {error}") from error
    check_model_output(output, [config_path, train_path, dev_path, *extra_paths], overwrite)
    train, dev, *extras = (
        list(read_corpus(path)) if path else [] for path in (train_path, dev_path, *extra_paths)
    )
    if not train:
        raise InputError(f"{train_path or config_path}: no training sentences. Set --paths.train.")

    fix_random_seed(schedule.seed)
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.initialize(lambda: (make_example(nlp, s) for corpus in (train, *extras) for s in corpus))
    sources = [cycled(train)] + [
        cycled(extra, shares[k % len(shares)], schedule.seed) for k, extra in enumerate(extras)
    ]
    with thawed(nlp) as models:
        for model in models if int8 else ():
            multiply_in_int8(model)
        report = (lambda: f"dev {describe_scores(models, dev)}") if dev else None
        train_models(models, sources, schedule, batch_words, output / CHECKPOINT, report)
    save_trained(nlp, output)


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else [value]
