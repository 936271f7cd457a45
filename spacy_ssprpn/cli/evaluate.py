"""Defines the `evaluate` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..output.formats import TABLE_FILES, format_for
from ._options import Lang, Model, Overwrite, file_name

app = typer.Typer()


@app.command()
def evaluate(
    corpus: Annotated[Path, typer.Argument(help="A .spacy file, as `convert` writes.")],
    model: Model = None,
    lang: Lang = None,
    verbs_only: Annotated[bool, typer.Option(help="Score roles of verbs alone.")] = False,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    output: Annotated[
        Path | None,
        typer.Option(
            parser=file_name, metavar="FILE", help="Also write the scores, as JSON or a table."
        ),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a pipeline's trees and roles against a corpus, using its gold tokens and sentences."""
    from ..annotations.corpus import read_documents
    from ..output.destination import checked_output, write_chunks
    from ..output.sheets import table_writer
    from ..pipeline.loading import load_pipeline
    from ..training.evaluation import evaluate_pipeline

    kind = format_for(output, TABLE_FILES, "json")
    output = output and checked_output(output, [corpus], overwrite)
    documents = list(read_documents(corpus))
    scores = evaluate_pipeline(load_pipeline(model, device, lang), documents, verbs_only)
    print(f"{corpus}: {sum(map(len, documents))} sentences")
    for name, value in scores.items():
        print(f"  {name:42}{value:6.2f}")
    if output and kind == "json":
        write_chunks([json.dumps(scores, indent=2).encode() + b"\n"], output)
    elif output:
        write_chunks(table_writer(kind, ("measure", "score")).write(scores.items()), output)
