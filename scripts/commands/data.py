"""This module defines the `fetch` and `prepare` commands of `python -m scripts`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Overwrite

app = typer.Typer()

Assets = Annotated[Path, typer.Option(help="The folder with manifest.json and downloads/.")]
Mirror = Annotated[
    str, typer.Option(metavar="DIR", help="Copy the corpora from this folder, not the network.")
]


def mirror_folder(mirror: str) -> Path | None:
    """Return the folder that `--mirror` names. project.yml passes it empty for none."""
    return Path(mirror).expanduser() if mirror else None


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
    mirror: Mirror = "",
    assets: Assets = Path("assets"),
    overwrite: Overwrite = False,
) -> None:
    """Download the public corpora and lexicons, and verify them by SHA-256."""
    from ..corpora import fetch

    fetch.fetch(assets, mirror_folder(mirror), typer.echo, collection.value, overwrite)


@app.command()
def prepare(
    collection: Which = Collection.core,
    assets: Assets = Path("assets"),
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder.")] = Path("corpus"),
    overwrite: Overwrite = False,
) -> None:
    """Convert the fetched corpora to .spacy files and raw text."""
    from ..corpora.prepare import prepare
    from ..corpora.prepare_languages import prepare_languages
    from ..corpora.prepare_prose import prepare_prose

    converters = {"core": prepare, "prose": prepare_prose, "languages": prepare_languages}
    converters[collection.value](assets, output, typer.echo, overwrite)
