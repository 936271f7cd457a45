"""`spacy-ssprpn annotate`."""

import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError
from ..output.formats import FORMATS, choose_format, delimiter_for
from ._options import Device, GivenFormat, Model, Output, Overwrite

app = typer.Typer()


Format = Enum("Format", {name: name for name in FORMATS}, type=str)  # type: ignore[misc]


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
    input_format: GivenFormat = None,
    output: Output = None,
    model: Model = None,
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
    from tqdm import tqdm

    from ..annotations.notation import TreeStyle
    from ..inputs.sources import STANDARD_STREAM, batches, check_sources, read_passages
    from ..output.destination import checked_output, write_chunks
    from ..output.writers import choose_writer
    from ..pipelines import keep_only_trees, load_pipeline
    from ..workflows.annotation import BATCH_CHARACTERS, annotate_batches, with_progress

    sources = files or [Path(STANDARD_STREAM)]
    output = checked_output(output, sources, overwrite)
    style = TreeStyle(functions, binary, root)
    given = output_format.value if output_format else None
    name = choose_format(given, output, explain, style != TreeStyle())
    given_format = input_format.value if input_format else None
    to_terminal = output is None and sys.stdout.isatty()
    typed = not files and sys.stdin.isatty()
    if name == "spacy" and to_terminal:
        raise SettingError("a .spacy file is binary; name one with --output")
    check_sources(sources, given_format)

    nlp = load_pipeline(model, device)
    if name == "brackets":
        keep_only_trees(nlp)
    if typed:
        typer.echo("Type text; a blank line ends a paragraph, Ctrl-D the input.", err=True)
    passages = read_passages(sources, given_format)
    batched = batches(passages, 0 if typed else BATCH_CHARACTERS)
    results = annotate_batches(nlp, batched, explain)
    hidden = typed or to_terminal or not sys.stderr.isatty()
    write = choose_writer(name, style, delimiter_for(output))
    with tqdm(unit=" tokens", unit_scale=True, disable=hidden) as progress:
        write_chunks(write(with_progress(results, progress.update)), output, FORMATS[name].is_table)
