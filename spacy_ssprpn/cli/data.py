"""`spacy-ssprpn fetch`, `prepare` and `convert`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ._options import Overwrite

app = typer.Typer()

Assets = Annotated[Path, typer.Option(help="The folder with manifest.json and downloads/.")]


class CorpusFormat(str, Enum):
    brackets = "brackets"
    columns = "columns"
    conllu = "conllu"
    jsonl = "jsonl"
    tokens = "tokens"


class Collection(str, Enum):
    core = "core"
    prose = "prose"
    languages = "languages"


Which = Annotated[
    Collection,
    typer.Argument(help="`prose` is for distillation; `languages` has three besides English."),
]


@app.command()
def fetch(
    collection: Which = Collection.core,
    mirror: Annotated[
        str, typer.Option(metavar="DIR", help="Copy from this folder instead of downloading.")
    ] = "",
    assets: Assets = Path("assets"),
    overwrite: Overwrite = False,
) -> None:
    """Download the public corpora and lexicons, and verify them by SHA-256."""
    from ..corpora.public import fetch

    folder = Path(mirror).expanduser() if mirror else None
    fetch.fetch(assets, folder, typer.echo, collection.value, overwrite)


@app.command()
def prepare(
    collection: Which = Collection.core,
    assets: Assets = Path("assets"),
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder.")] = Path("corpus"),
    overwrite: Overwrite = False,
) -> None:
    """Convert the fetched corpora to .spacy files and raw text."""
    from ..corpora.public.prepare import prepare
    from ..corpora.public.prepare_languages import prepare_languages
    from ..corpora.public.prepare_prose import prepare_prose

    converters = {"core": prepare, "prose": prepare_prose, "languages": prepare_languages}
    converters[collection.value](assets, output, typer.echo, overwrite)


@app.command()
def convert(
    inputs: Annotated[list[Path], typer.Argument(help="UTF-8 files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .spacy file to write.")],
    corpus_format: Annotated[
        CorpusFormat | None,
        typer.Option("--format", case_sensitive=False, help="By default, from the file names."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert treebanks, PropBank columns or corrected JSONL output to a .spacy corpus."""
    from ..corpora import convert

    name = corpus_format.value if corpus_format else None
    tally = convert.convert(inputs, output, name, overwrite)
    typer.echo(f"{output}: {tally}")
