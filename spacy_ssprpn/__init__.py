"""Constituency trees and semantic roles for spaCy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language


def load(*, device: str = "auto") -> "Language":
    """The ready English pipeline: a tokeniser for raw prose, `ss_prpn_parser` and `adut_srl`."""
    from .pipelines import load_pipeline

    return load_pipeline(device=device)


def register_extensions() -> None:
    """Make `doc._.trees` and the rest readable in a program that loads Docs but no pipeline."""
    from .annotations import extensions

    extensions.register_extensions()
