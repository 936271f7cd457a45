"""Defines the options that mean the same in every command."""

import os
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

Pipeline = Annotated[str, typer.Argument(help="A trained pipeline's folder or package name.")]
PipelineOutput = Annotated[Path, typer.Option("--output", "-o", help="Folder for the pipeline.")]
# Commands pass it to `files.check_output`.
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace an earlier result. Inputs are never replaced.")
]


_INPUT_FORMATS = "text lines tokens jsonl conllu csv tsv xlsx html markdown srt vtt".split()
InputFormat = Enum("InputFormat", {name: name for name in _INPUT_FORMATS}, type=str)  # type: ignore[misc]


def file_name(name: str) -> Path:
    """Parse the name of an output file. `Path` would drop a final slash, and make a file of it."""
    if name.endswith(("/", os.sep)):
        raise typer.BadParameter(f"{name} names a folder; name a file")
    return Path(name)


GivenFormat = Annotated[
    InputFormat | None,
    typer.Option(
        "--input-format",
        "-i",
        case_sensitive=False,
        help="text is running text, lines has one sentence a line, and tokens one tokenised "
        "sentence a line. Default: by the file's name or its first lines.",
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The column of a table, or field of JSON, that holds the text. The others are "
        "carried into the output.",
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", parser=file_name, metavar="FILE", help="Default: standard output."
    ),
]
Model = Annotated[
    str | None,
    typer.Option(
        help="`large` for the slower, more accurate model, or a spaCy pipeline's name or folder. "
        "Default: the bundled English one."
    ),
]
Lang = Annotated[
    str | None,
    typer.Option(
        metavar="CODE",
        help="The text's language, such as de. Any but English gets the multilingual model, which "
        "gives trees and roles only.",
    ),
]
Device = Annotated[
    str | None, typer.Option(help="auto, cpu, cuda, cuda:N or mps. Default: the pipeline's own.")
]
