"""`spacy-ssprpn annotate`."""

import os
import signal
import sys
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import SettingError, SsprpnError

if TYPE_CHECKING:
    from spacy.language import Language

    from ..output.pictures import Explain

app = typer.Typer()


class Format(str, Enum):
    readable = "readable"
    brackets = "brackets"
    jsonl = "jsonl"
    conll = "conll"
    spacy = "spacy"
    html = "html"


class InputFormat(str, Enum):
    text = "text"
    lines = "lines"
    tokens = "tokens"
    jsonl = "jsonl"


_FORMAT_OF_SUFFIX = {
    ".mrg": Format.brackets,
    ".jsonl": Format.jsonl,
    ".conll": Format.conll,
    ".spacy": Format.spacy,
    ".html": Format.html,
}
_EXPLAINING = (Format.readable, Format.jsonl, Format.html)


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
            help="Running text, one sentence a line, one tokenised sentence a line, or one JSON "
            'object a line with "text" or "words". Default: jsonl for .jsonl files, else text.',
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
) -> None:
    """Print the constituency trees and semantic roles of text."""
    from tqdm import tqdm

    from ..output import streams
    from ..output.pipelines import load_pipeline
    from ..output.writers import WRITERS

    sources = files or [Path(streams.STANDARD_STREAM)]
    output = None if str(output) == streams.STANDARD_STREAM else output
    suffix = output.suffix.lower() if output else ""
    output_format = output_format or _FORMAT_OF_SUFFIX.get(suffix, Format.readable)
    to_terminal = output is None and sys.stdout.isatty()
    typed = not files and sys.stdin.isatty()
    if output_format is Format.spacy and to_terminal:
        raise SettingError("a .spacy file is binary; name one with --output")
    if explain and output_format not in _EXPLAINING:
        raise SettingError("--explain needs --format readable, jsonl or html")
    streams.check_paths(sources, output)

    nlp = load_pipeline(model, device)
    if output_format is Format.brackets:
        _keep_only_trees(nlp)
    if typed:
        typer.echo("Type text; a blank line ends a paragraph, Ctrl-D the input.", err=True)
    passages = streams.read_passages(sources, input_format.value if input_format else None)
    batches = streams.batches(passages, 0 if typed else streams.BATCH_CHARACTERS)
    results = streams.annotate_batches(nlp, batches, _explainer(nlp) if explain else None)
    hidden = typed or to_terminal or not sys.stderr.isatty()
    # Leaving by an exception removes the unfinished output file.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    progress = tqdm(unit=" tokens", unit_scale=True, disable=hidden)
    try:
        with progress, streams.open_output(output) as stream:
            write = WRITERS[output_format.value]
            for chunk in write(streams.with_progress(results, progress.update)):
                stream.write(chunk)
                stream.flush()
    except BrokenPipeError:
        # Python flushes standard output once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise SsprpnError(f"{output or 'standard output'}: cannot write: {error}") from error


def _keep_only_trees(nlp: "Language") -> None:
    from ..output.pipelines import PARSER, ROLE_FACTORIES, pipes_made_by

    if not pipes_made_by(nlp, PARSER):
        raise SettingError(f"--format brackets needs a pipeline with {PARSER}")
    for name in pipes_made_by(nlp, *ROLE_FACTORIES):
        nlp.disable_pipe(name)


def _explainer(nlp: "Language") -> "Explain":
    from ..output.pipelines import ADUT, pipes_made_by

    names = pipes_made_by(nlp, ADUT)
    if not names:
        raise SettingError(f"--explain needs a pipeline with {ADUT}")
    return nlp.get_pipe(names[-1]).explain  # type: ignore[attr-defined]
