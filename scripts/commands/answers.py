"""These commands train the factuality head, and measure the events, triples and heads."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Model

from .data import Mirror, mirror_folder

app = typer.Typer()
Assets = Annotated[Path, typer.Option(help="Has the labelled sentences and the downloads.")]


@app.command()
def fit_factuality(
    model: Model = None,
    assets: Assets = Path("assets"),
    corpus: Path = Path("corpus"),
    mirror: Mirror = "",
) -> None:
    """Train a factuality head, and store it in the model's own folder."""
    from ..answers import factuality
    from ..corpora.fetch import fetch

    fetch(assets, mirror_folder(mirror), typer.echo, "factuality")
    for line in factuality.fit_factuality(assets, corpus, model):
        print(line, flush=True)


@app.command()
def measure_answers(
    model: Model = None, assets: Assets = Path("assets"), mirror: Mirror = ""
) -> None:
    """Score events, triples and heads against public and model-made labels, and time them."""
    from ..answers import report
    from ..corpora.fetch import fetch

    fetch(assets, mirror_folder(mirror), typer.echo, "factuality")
    for line in report.measure_answers(assets, model):
        print(line, flush=True)
