"""Defines the `spacy-ssprpn` command. Each module here adds the commands of its own `app`."""

import sys
import warnings

import typer

from ..errors import SsprpnError
from . import adut, annotate, check, convert, evaluate, search, train, unsupervised


def build_app() -> typer.Typer:
    """Return the program with all of its commands."""
    app = typer.Typer(
        help="Constituency trees and semantic roles for spaCy.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in (annotate, search, convert, evaluate, train, unsupervised, adut, check):
        app.add_typer(module.app)
    return app


def run(app: typer.Typer, name: str) -> None:
    """Run a command, and print our own errors without a traceback."""
    try:
        app(prog_name=name)
    except SsprpnError as error:
        sys.exit(f"error: {error}")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    run(build_app(), "spacy-ssprpn")
