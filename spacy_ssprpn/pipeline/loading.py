"""The pipeline behind `annotate` and the AllenNLP predictor."""

from contextlib import suppress
from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import ModelError, SettingError, SsprpnError
from .sentences import tokeniser

PARSER = "ss_prpn_parser"
ADUT = "adut_srl"
ROLE_FACTORIES = (ADUT, "role_labeller")


def load_pipeline(model: str | Path | None = None, device: str | None = None) -> Language:
    """`model` is a spaCy package or folder. One with none of our components gets the bundled two.

    Without `device`, a saved component keeps its own setting.
    """
    settings = {} if device is None else {"device": device}
    if model is None:
        nlp = spacy.blank("en", config=tokeniser.CONFIG)
    else:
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
    return nlp


def keep_only_trees(nlp: Language) -> Language:
    """Turn off the role labellers."""
    if not pipes_made_by(nlp, PARSER):
        raise SettingError(f"Trees need a pipeline with {PARSER}.")
    for name in pipes_made_by(nlp, *ROLE_FACTORIES):
        nlp.disable_pipe(name)
    return nlp


def _our_components(model: str | Path) -> list[str]:
    """From the saved config. What is wrong with a pipeline is left for loading it to report."""
    is_package = isinstance(model, str) and spacy.util.is_package(model)
    folder = spacy.util.get_package_path(str(model)) if is_package else Path(model)
    for path in folder.glob("*/config.cfg" if is_package else "config.cfg"):
        with suppress(ValueError, KeyError):
            components = spacy.util.load_config(path)["components"]
            ours = (PARSER, *ROLE_FACTORIES)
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
