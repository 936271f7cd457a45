"""Defines the `annotate` command."""

import sys
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError
from ..output.formats import FORMATS, choose_format
from ..structures.collector import collector_paused
from ._options import Device, GivenFormat, Lang, Model, Output, Overwrite, TextColumn

app = typer.Typer()


Format = Enum("Format", {name: name for name in FORMATS}, type=str)  # type: ignore[misc]


@app.command()
def annotate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Text, tables, pages, subtitles or saved analyses; with --output-dir, folders. "
            "None, or -, reads standard input."
        ),
    ] = None,
    output_format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            "-f",
            case_sensitive=False,
            help="Default: by the suffix of --output, jsonl with --output-dir, else readable.",
        ),
    ] = None,
    input_format: GivenFormat = None,
    text_column: TextColumn = None,
    output: Output = None,
    output_dir: Annotated[
        Path | None,
        typer.Option(help="A folder for one output a file. The same command resumes a run."),
    ] = None,
    processes: Annotated[
        int, typer.Option(min=0, help="How many workers share the text. 0 is one a core.")
    ] = 1,
    ray: Annotated[
        str | None, typer.Option(help="Work on the Ray cluster at this address, or auto.")
    ] = None,
    model: Model = None,
    lang: Lang = None,
    device: Device = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the variants behind each frame.")
    ] = False,
    functions: Annotated[
        bool, typer.Option("--functions", help="Print trees with function tags, as in NP-SBJ.")
    ] = False,
    binary: Annotated[bool, typer.Option("--binary", help="Print trees binarised.")] = False,
    root: Annotated[bool, typer.Option("--root", help="Print trees under ROOT.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Print the constituency trees, semantic roles, events or triples of text."""
    # Imports create only long-lived objects, so garbage collection would just slow them down.
    with collector_paused():
        from tqdm import tqdm

        from ..annotations.printing.brackets import TreeStyle
        from ..output.destination import checked_output
        from ..pipeline.inputs.sources import STANDARD_STREAM, Inputs
        from .runs.annotation import Analysing, Writing
        from .runs.corpus_runs import CorpusRun

    if output and output_dir:
        raise SettingError("give --output or --output-dir, not both")
    if output and output.is_dir():
        raise SettingError(f"{output}: this is a folder; name a file, or use --output-dir")
    if ray and processes != 1:
        raise SettingError("give --processes or --ray, not both; Ray uses all of its cluster")
    sources = files or [Path(STANDARD_STREAM)]
    output = checked_output(output, sources, overwrite)
    style = TreeStyle(functions, binary, root)
    given = output_format.value if output_format else "jsonl" if output_dir else None
    name, kind = choose_format(given, output, explain, style != TreeStyle())
    to_terminal = not (output or output_dir) and sys.stdout.isatty()
    typed = not (files or output_dir) and sys.stdin.isatty()
    if FORMATS[name].is_binary and to_terminal:
        raise SettingError(f"a .{name} file is binary; name one with --output")
    if typed:
        typer.echo("Type text; a blank line ends a paragraph, Ctrl-D the input.", err=True)

    inputs = Inputs(sources, input_format and input_format.value, text_column)
    analysing = Analysing(model, device, explain, trees_only=name == "brackets", lang=lang)
    if analysing.is_foreign and FORMATS[name].table == "events":
        name = "frames"
    hidden = typed or to_terminal or not sys.stderr.isatty()
    with tqdm(unit=" tokens", unit_scale=True, disable=hidden) as progress:
        run = CorpusRun(
            inputs, analysing, Writing(name, kind, style), processes, ray, progress.update
        )
        if output_dir:
            run.to_folder(output_dir, overwrite, partial(tqdm.write, file=sys.stderr))
        else:
            run.to_output(output, typed)
