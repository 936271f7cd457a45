"""The `spacy-ssprpn` command. Each public module here adds the commands of its own `app`."""

import importlib
import pkgutil
import sys

import typer

from ..errors import SsprpnError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Constituency trees and semantic roles for spaCy.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.add_typer(importlib.import_module(f"{__name__}.{module.name}").app)
    return app


def main() -> None:
    try:
        build_app()(prog_name="spacy-ssprpn")
    except SsprpnError as error:
        sys.exit(f"error: {error}")
