"""`spacy-ssprpn fetch`, `prepare` and `convert`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Assets = Annotated[Path, typer.Option(help="The folder with manifest.json and downloads/.")]


class CorpusFormat(str, Enum):
    brackets = "brackets"
    columns = "columns"
    tokens = "tokens"


class Collection(str, Enum):
    core = "core"
    prose = "prose"


Which = Annotated[Collection, typer.Argument(help="`prose` is what distillation needs besides.")]


@app.command()
def fetch(
    collection: Which = Collection.core,
    mirror: Annotated[
        str, typer.Option(metavar="DIR", help="Copy from this folder instead of downloading.")
    ] = "",
    assets: Assets = Path("assets"),
) -> None:
    """Download the public corpora and lexicons, and verify them by SHA-256."""
    from ..corpora import fetch

    fetch.fetch(assets, Path(mirror).expanduser() if mirror else None, typer.echo, collection.value)


@app.command()
def prepare(
    collection: Which = Collection.core,
    assets: Assets = Path("assets"),
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder.")] = Path("corpus"),
) -> None:
    """Convert the fetched corpora to .spacy files and raw text."""
    from ..corpora.prepare import prepare
    from ..corpora.prepare_prose import prepare_prose

    (prepare if collection is Collection.core else prepare_prose)(assets, output, typer.echo)


@app.command()
def convert(
    inputs: Annotated[list[Path], typer.Argument(help="UTF-8 files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .spacy file to write.")],
    corpus_format: Annotated[
        CorpusFormat | None,
        typer.Option("--format", case_sensitive=False, help="By default, from the file names."),
    ] = None,
) -> None:
    """Convert your own Penn bracket or PropBank column files to a .spacy corpus."""
    from ..corpora import convert

    tally = convert.convert(inputs, output, corpus_format.value if corpus_format else None)
    typer.echo(f"{output}: {tally}")
