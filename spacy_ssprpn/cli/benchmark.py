"""The `benchmark` command."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def benchmark(
    corpus: Annotated[Path, typer.Argument(help="A .spacy file with trees and frames.")],
    scale: Annotated[
        Path | None, typer.Option(help="A text file on which to measure up to 1M words as well.")
    ] = None,
) -> None:
    """Time the bundled components on one core, beside their peers."""
    from ..workflows.benchmark import compare_speeds, measure_scale

    # Memory comes first: a child process inherits the peak of its parent, which BERT would raise.
    for line in measure_scale(scale) if scale else ():
        print(line, flush=True)
    for comparison in compare_speeds(corpus):
        print(comparison, flush=True)
