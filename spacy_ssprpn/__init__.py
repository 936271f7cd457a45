"""This package gives spaCy constituency trees, semantic roles, events and triples.

Each public name is imported when it is first used, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    from spacy.language import Language

_HOMES = {
    "annotations.corpus": ("read_corpus", "write_corpus"),
    "annotations.events.views": ("DocEvent",),
    "annotations.triples.views": ("DocTriple",),
    "annotations.extensions": ("register_extensions",),
    "annotations.printing.nltk_trees": ("ParseTree",),
    "annotations.frames": ("DocArgument", "DocFrame"),
    "annotations.plain_data": ("make_doc", "read_sentences"),
    "pipeline.components.examples": ("make_example",),
    "errors": (
        "AnnotationError",
        "InputError",
        "ModelError",
        "PatternError",
        "SettingError",
        "SsprpnError",
    ),
    "pipeline.encoders.base": ("Encoder",),
    "output.pictures": ("render",),
    "scoring.brackets": ("evalb", "sentence_f1"),
    "scoring.roles": ("score_roles",),
    "structures.frames": ("Argument", "Frame", "Query", "ScoredFrame"),
    "structures.sentences": ("Sentence",),
    "structures.trees": ("Bracket", "Tree"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = ["load", *_HOME_OF]


def load(
    model: "str | Path | None" = None, *, lang: str | None = None, device: str = "auto"
) -> "Language":
    """Return a pipeline that gives raw English text its trees, roles, events and triples.

    `model="large"` is slower and more accurate, and downloads its encoder on first use. `model`
    may also be the folder or package of a pipeline that you trained.

    Another `lang`, such as "de", gets trees and roles from the multilingual model, which also
    downloads its encoder. Rolesets, events and triples are for English only.
    """
    from .pipeline.loading import load_pipeline

    return load_pipeline(model, device, lang)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOME_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
