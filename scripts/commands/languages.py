"""Defines the commands that make the multilingual model's corpus, and measure the model."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Overwrite

app = typer.Typer()
Corpus = Annotated[Path, typer.Option(help="The folder that `prepare` filled.")]


@app.command()
def reorder(
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("corpus/multilingual.spacy"),
    corpus: Corpus = Path("corpus"),
    labels: Annotated[Path, typer.Option(help="Holds the shards of `label`.")] = Path(
        "training/labels"
    ),
    seed: int = 0,
    overwrite: Overwrite = False,
) -> None:
    """Mix English trees and frames with copies in the word orders of other languages."""
    from spacy_ssprpn.files import check_output

    from ..languages.corpus import make_corpus, sources_in

    sources = sources_in(corpus, labels)
    check_output(output, [path for path, _ in sources], overwrite)
    make_corpus(sources, output, seed)


@app.command()
def measure_languages(
    roles: Annotated[Path, typer.Argument(help="Holds the folders UP_*, UD_* and ancora*.")],
    model: str = "multilingual",
    corpus: Corpus = Path("corpus"),
    test: Annotated[bool, typer.Option("--test", help="Use the test sets, not dev.")] = False,
) -> None:
    """Score a model's roles and trees in each language that has data, and time it."""
    from ..languages.measuring import measure

    for line in measure(model, roles, corpus, "test" if test else "dev"):
        typer.echo(line)
