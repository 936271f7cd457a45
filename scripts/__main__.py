"""Runs a script, as in `python -m scripts fetch`."""

import typer

from spacy_ssprpn.cli import run

from .commands import (
    adut,
    answers,
    benchmark,
    boundaries,
    bundle,
    data,
    languages,
    pronouns,
    unsupervised,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
models = (bundle, boundaries, pronouns, adut, languages, unsupervised)
for module in (data, benchmark, answers, *models):
    app.add_typer(module.app)

if __name__ == "__main__":
    run(app, "python -m scripts")
