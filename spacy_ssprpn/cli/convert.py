"""Defines the `convert` command."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ._options import Overwrite, file_name

app = typer.Typer()
NewLabels = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A label that is new, though it looks like a known one."),
]
_FORMATS = "brackets columns conllu jsonl marked tokens".split()
CorpusFormat = Enum("CorpusFormat", {name: name for name in _FORMATS}, type=str)  # type: ignore[misc]


@app.command()
def convert(
    inputs: Annotated[list[Path], typer.Argument(help="UTF-8 files, or folders of them.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", parser=file_name, metavar="FILE", help="The .spacy file to write."
        ),
    ],
    corpus_format: Annotated[
        CorpusFormat | None,
        typer.Option("--format", case_sensitive=False, help="By default, from the file names."),
    ] = None,
    new_label: NewLabels = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert treebanks, PropBank columns or corrected output to a .spacy corpus."""
    from ..annotations.readers import convert

    name = corpus_format.value if corpus_format else None
    summary = convert.convert(inputs, output, name, overwrite, new_label or ())
    typer.echo(f"{output}: {summary}")
