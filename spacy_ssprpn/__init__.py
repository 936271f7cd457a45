"""Constituency trees and semantic roles for spaCy."""


def register_extensions() -> None:
    """Make `doc._.trees` and the rest readable in a program that loads Docs but no pipeline."""
    from .annotations import extensions

    extensions.register_extensions()
