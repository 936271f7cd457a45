"""`spacy-ssprpn annotate`."""

import os
import signal
import sys
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import SettingError, SsprpnError
from ..files import check_output_file
from ..output.formats import FORMATS, choose_format
from ._options import Overwrite

if TYPE_CHECKING:
    from spacy.language import Language

app = typer.Typer()


Format = Enum("Format", {name: name for name in FORMATS}, type=str)  # type: ignore[misc]


class InputFormat(str, Enum):
    text = "text"
    lines = "lines"
    tokens = "tokens"
    jsonl = "jsonl"
    conllu = "conllu"


@app.command()
def annotate(
    files: Annotated[
        list[Path] | None, typer.Argument(help="UTF-8 files. None, or -, reads standard input.")
    ] = None,
    output_format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            "-f",
            case_sensitive=False,
            help="Default: by the suffix of --output, else readable.",
        ),
    ] = None,
    input_format: Annotated[
        InputFormat | None,
        typer.Option(
            "--input-format",
            "-i",
            case_sensitive=False,
            help="Running text, one sentence a line, one tokenised sentence a line, JSON objects "
            'with "text" or "words", or CoNLL-U. Default: by the name or the first line.',
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="A spaCy pipeline's name or folder. Default: the bundled English one."),
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="auto, cpu, cuda or cuda:N. Default: the pipeline's own.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the variants behind each frame.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Print the constituency trees and semantic roles of text."""
    from tqdm import tqdm

    from ..inputs.sources import STANDARD_STREAM, batches, check_sources, read_passages
    from ..output.destination import open_output
    from ..output.writers import WRITERS
    from ..pipelines import load_pipeline
    from ..workflows.annotation import BATCH_CHARACTERS, annotate_batches, with_progress

    sources = files or [Path(STANDARD_STREAM)]
    output = None if str(output) == STANDARD_STREAM else output
    name = choose_format(output_format.value if output_format else None, output, explain)
    given_format = input_format.value if input_format else None
    to_terminal = output is None and sys.stdout.isatty()
    typed = not files and sys.stdin.isatty()
    if name == "spacy" and to_terminal:
        raise SettingError("a .spacy file is binary; name one with --output")
    check_sources(sources, given_format)
    if output:
        # Where the shell redirects standard input from a file, /dev/stdin is that file.
        inputs = ["/dev/stdin" if str(each) == STANDARD_STREAM else each for each in sources]
        check_output_file(output, inputs, overwrite)

    nlp = load_pipeline(model, device)
    if name == "brackets":
        _keep_only_trees(nlp)
    if typed:
        typer.echo("Type text; a blank line ends a paragraph, Ctrl-D the input.", err=True)
    passages = read_passages(sources, given_format)
    batched = batches(passages, 0 if typed else BATCH_CHARACTERS)
    results = annotate_batches(nlp, batched, explain)
    hidden = typed or to_terminal or not sys.stderr.isatty()
    # Leaving by an exception removes the unfinished output file.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    progress = tqdm(unit=" tokens", unit_scale=True, disable=hidden)
    try:
        with progress, open_output(output) as stream:
            write = WRITERS[name]
            for chunk in write(with_progress(results, progress.update)):
                stream.write(chunk)
                stream.flush()
    except BrokenPipeError:
        # Python flushes standard output once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise SsprpnError(f"{output or 'standard output'}: cannot write: {error}") from error


def _keep_only_trees(nlp: "Language") -> None:
    from ..pipelines import PARSER, ROLE_FACTORIES, pipes_made_by

    if not pipes_made_by(nlp, PARSER):
        raise SettingError(f"--format brackets needs a pipeline with {PARSER}")
    for name in pipes_made_by(nlp, *ROLE_FACTORIES):
        nlp.disable_pipe(name)
