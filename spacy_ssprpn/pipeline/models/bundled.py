"""Finds the folder of a model: one that ships in the package, or a user's own."""

import json
from pathlib import Path

from ...errors import ModelError, SettingError

BUNDLED = Path(__file__).parents[2] / "bundled"
ENGLISH = BUNDLED / "en"
NAMES = ("large", "multilingual")
# The subfolder in which `train` puts the small form of a model with adapters.
ADAPTERS = "adapters"
# The file that gives the language of such a folder.
META = "language.json"
_PREFIX = "bundled:"
MULTILINGUAL = f"{_PREFIX}multilingual"


def bundled_name(model: str | Path | None) -> str | None:
    """Return the name of the bundled model that `model` asks for, or None if it names a folder."""
    if not isinstance(model, str) or (name := model.removeprefix(_PREFIX)) not in NAMES:
        return None
    if name == model and holds_model(Path(name)):
        raise SettingError(
            f'"{name}" is both a bundled model and a folder here. Write "./{name}" for the '
            f'folder, or "{_PREFIX}{name}" for the bundled model.'
        )
    return name


def holds_model(folder: Path) -> bool:
    """Tell whether the folder holds a spaCy pipeline, or the weights of a parser or labeller."""
    return (folder / "config.cfg").is_file() or (folder / "encoder.json").is_file()


def model_folder(model: str | Path | None) -> Path:
    """Return the folder that `model` stands for. None is the default English model."""
    if model is None:
        return ENGLISH
    return BUNDLED / name if (name := bundled_name(model)) else Path(model)


def is_bundled(model: str | None) -> bool:
    return model is None or model.removeprefix(_PREFIX) in NAMES


def language_of_model(model: str | Path | None) -> str | None:
    """Return the language that a folder of weights names, which is "xx" for any language."""
    path = model_folder(model) / META
    try:
        return json.loads(path.read_bytes())["lang"] if path.is_file() else None
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is corrupt ({error}). Copy the model again.") from error


def find_model(model: str | Path | None, stem: str) -> Path:
    """Return the folder that has `stem`.json, which in a pipeline is that of a component."""
    folder = model_folder(model)
    found = [*folder.glob(f"{stem}.json")]
    # A pipeline's adapters are only a second copy of its weights.
    found = found or [p for p in folder.glob(f"*/{stem}.json") if p.parent.name != ADAPTERS]
    if len(found) != 1:
        raise ModelError(
            f"{folder} holds {len(found) or 'no'} trained {stem}s. Name the folder that has "
            f"{stem}.json, or a pipeline with one such component."
        )
    return found[0].parent
