"""Loads a pipeline by name or folder, for `spacy_ssprpn.load` and the commands."""

import re
from contextlib import suppress
from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import ModelError, SettingError, SsprpnError
from .languages import language_problem
from .models.bundled import META, MULTILINGUAL, bundled_name, language_of_model, model_folder
from .sentences import tokeniser
from .sentences.languages import blank_pipeline

PARSER = "ss_prpn_parser"
ADUT = "adut_srl"
ROLE_FACTORIES = (ADUT, "role_labeller")
PRONOUNS = "pronoun_resolver"
# spaCy's default tokenisers for these give characters or morphemes, and the models read words.
_WORD_TOKENISERS = {"zh": {"segmenter": "jieba"}, "ko": {"@tokenizers": "spacy.Tokenizer.v1"}}


def load_pipeline(
    model: str | Path | None = None, device: str | None = None, lang: str | None = None
) -> Language:
    """Load a bundled model, a folder of adapters, or a spaCy pipeline by package name or folder.

    A pipeline with none of our components gets the default ones for its language. Without
    `device`, a saved component keeps its own setting.
    """
    settings = {} if device is None else {"device": device}
    if model is None or bundled_name(model):
        return _around_weights(None if model is None else str(model), lang, settings)
    if Path(model, META).is_file():
        return _around_weights(str(Path(model).resolve()), lang, settings)
    # The saved device may not exist here, so it is overridden before anything is built.
    names = _our_components(model) if settings else []
    nlp = load_saved(model, {f"components.{name}.device": device for name in names})
    if lang and language_code(lang) != nlp.lang:
        raise SettingError(
            f"{model}: this pipeline is for {nlp.lang!r}, not {lang!r}. Name only one of the two."
        )
    if not pipes_made_by(nlp, PARSER, *ROLE_FACTORIES):
        nlp.add_pipe(PARSER, config=settings)
        nlp.add_pipe(ADUT, config=settings)
        _add_resolver(nlp, settings)
    return nlp


def language_code(lang: str) -> str:
    """Return spaCy's own code for a language, such as "de" for "DE", "deu" or "de-AT"."""
    try:
        return spacy.util.get_lang_class(re.split("[-_]", lang.strip().lower())[0]).lang or "xx"
    except (ImportError, AttributeError, ValueError):
        raise SettingError(
            f'spaCy has no language "{lang}". Give a code such as "de", or "xx" for any language '
            "that has spaces between its words."
        ) from None


def choose_model(weights: str | None, lang: str | None) -> tuple[str | None, str]:
    """Return the weights and the language, where either follows from the other if it is missing."""
    lang = language_code(lang) if lang else language_of_model(weights) or "en"
    return MULTILINGUAL if weights is None and lang != "en" else weights, lang


def _around_weights(weights: str | None, lang: str | None, settings: dict[str, str]) -> Language:
    """Build a pipeline with a component for each model that the weights have."""
    weights, lang = choose_model(weights, lang)
    if problem := language_problem(weights, lang):
        raise ModelError(problem)
    if lang == "en":
        nlp = spacy.blank(lang, config=tokeniser.CONFIG)
    else:
        nlp = blank_pipeline(lang, _WORD_TOKENISERS.get(lang))
    folder = model_folder(weights)
    for factory, stem in (PARSER, "parser"), (ADUT, "labeller"):
        if (folder / f"{stem}.json").is_file():
            nlp.add_pipe(factory, config=settings | {"weights": weights})
    _add_resolver(nlp, settings)
    return nlp


def _add_resolver(nlp: Language, settings: dict[str, str]) -> None:
    """Let an English pipeline that makes trees resolve its pronouns too."""
    if nlp.lang == "en" and getattr(dict(nlp.pipeline).get(PARSER), "language", None) == "en":
        nlp.add_pipe(PRONOUNS, config=settings)


def keep_only_trees(nlp: Language) -> Language:
    """Turn off the role labellers and the pronoun resolver."""
    if not pipes_made_by(nlp, PARSER):
        raise SettingError(f"Trees need a pipeline with {PARSER}.")
    for name in pipes_made_by(nlp, *ROLE_FACTORIES, PRONOUNS):
        nlp.disable_pipe(name)
    return nlp


def _our_components(model: str | Path) -> list[str]:
    """List our components in a saved config. A broken config is left for loading to report."""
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
