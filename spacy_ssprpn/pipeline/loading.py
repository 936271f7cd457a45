"""Loads a pipeline by name or folder, for `spacy_ssprpn.load` and the commands."""

from contextlib import suppress
from pathlib import Path

import spacy
import srsly
from spacy.language import Language

from ..errors import ModelError, SettingError, SsprpnError
from .models.bundled import META, bundled_name, model_folder
from .sentences import tokeniser

PARSER = "ss_prpn_parser"
ADUT = "adut_srl"
ROLE_FACTORIES = (ADUT, "role_labeller")
PRONOUNS = "pronoun_resolver"


def load_pipeline(model: str | Path | None = None, device: str | None = None) -> Language:
    """Load a bundled model, a folder of adapters, or a spaCy pipeline by package name or folder.

    A pipeline with none of our components gets the default ones. Without `device`, a saved
    component keeps its own setting.
    """
    settings = {} if device is None else {"device": device}
    if model is None or bundled_name(model):
        return _around_weights(None if model is None else str(model), "en", settings)
    if Path(model, META).is_file():
        language = srsly.read_json(Path(model, META))["lang"]
        return _around_weights(str(Path(model).resolve()), language, settings)
    # The saved device may not exist here, so it is overridden before anything is built.
    names = _our_components(model) if settings else []
    nlp = load_saved(model, {f"components.{name}.device": device for name in names})
    if not pipes_made_by(nlp, PARSER, *ROLE_FACTORIES):
        if nlp.lang != "en":
            raise ModelError(
                f"{model}: this {nlp.lang!r} pipeline has no {PARSER}, and the bundled one is for "
                "English. Train a parser for the language and name that pipeline."
            )
        nlp.add_pipe(PARSER, config=settings)
        nlp.add_pipe(ADUT, config=settings)
        _add_resolver(nlp, settings)
    return nlp


def _around_weights(weights: str | None, language: str, settings: dict[str, str]) -> Language:
    """Build a pipeline with a component for each model that the weights have."""
    nlp = spacy.blank(language, config=tokeniser.CONFIG if language == "en" else {})
    folder = model_folder(weights)
    for factory, stem in (PARSER, "parser"), (ADUT, "labeller"):
        if (folder / f"{stem}.json").is_file():
            nlp.add_pipe(factory, config=settings | {"weights": weights})
    _add_resolver(nlp, settings)
    return nlp


def _add_resolver(nlp: Language, settings: dict[str, str]) -> None:
    """Let an English pipeline that makes trees resolve its pronouns too."""
    if nlp.lang == "en" and PARSER in nlp.pipe_names:
        nlp.add_pipe(PRONOUNS, config=settings)


def keep_only_trees(nlp: Language) -> Language:
    """Turn off the role labellers and the pronoun resolver."""
    if not pipes_made_by(nlp, PARSER):
        raise SettingError(f"Trees need a pipeline with {PARSER}.")
    for name in pipes_made_by(nlp, *ROLE_FACTORIES, PRONOUNS):
        nlp.disable_pipe(name)
    return nlp


def _our_components(model: str | Path) -> list[str]:
    """List our components in a saved config. Loading reports what is wrong with it."""
    is_package = isinstance(model, str) and spacy.util.is_package(model)
    folder = spacy.util.get_package_path(str(model)) if is_package else Path(model)
    for path in folder.glob("*/config.cfg" if is_package else "config.cfg"):
        with suppress(ValueError, KeyError):
            components = spacy.util.load_config(path)["components"]
            ours = (PARSER, *ROLE_FACTORIES, PRONOUNS)
            return [name for name, each in components.items() if each.get("factory") in ours]
    return []


def pipes_made_by(nlp: Language, *factories: str) -> list[str]:
    return [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory in factories]


def load_saved(model: str | Path, overrides: dict | None = None) -> Language:
    try:
        return spacy.load(model, config=overrides or {})
    except SsprpnError:
        raise
    except (OSError, ValueError, AttributeError, ImportError) as error:
        raise ModelError(
            f"{model}: cannot load this spaCy pipeline. Name an installed one, or a folder with "
            f"a config.cfg. spaCy says: {error}"
        ) from error
