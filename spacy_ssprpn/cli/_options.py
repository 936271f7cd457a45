"""Options that mean the same in every command."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

# Commands pass it to `files.check_output`.
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace an earlier result. Inputs are never replaced.")
]


class InputFormat(str, Enum):
    text = "text"
    lines = "lines"
    tokens = "tokens"
    jsonl = "jsonl"
    conllu = "conllu"


GivenFormat = Annotated[
    InputFormat | None,
    typer.Option(
        "--input-format",
        "-i",
        case_sensitive=False,
        help="Running text, one sentence a line, one tokenised sentence a line, JSON objects "
        'with "text" or "words", or CoNLL-U. Default: by the name or the first line.',
    ),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")]
Model = Annotated[
    str | None,
    typer.Option(help="A spaCy pipeline's name or folder. Default: the bundled English one."),
]
Device = Annotated[
    str | None, typer.Option(help="auto, cpu, cuda, cuda:N or mps. Default: the pipeline's own.")
]
