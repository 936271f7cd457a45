"""The `evaluate` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError
from ..files import check_output_file
from ._options import Overwrite

app = typer.Typer()


@app.command()
def evaluate(
    corpus: Annotated[Path, typer.Argument(help="A .spacy file, as `convert` writes.")],
    model: Annotated[str | None, typer.Option(help="A pipeline; default: the bundled one.")] = None,
    verbs_only: Annotated[bool, typer.Option(help="Score roles of verbs alone.")] = False,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    output: Annotated[Path | None, typer.Option(help="Also write the scores as JSON.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score trees and roles against a corpus, with its tokens and sentences."""
    from ..annotations.corpus import read_documents
    from ..output.destination import open_output
    from ..pipeline.loading import load_pipeline
    from ..training.evaluation import evaluate_pipeline

    if output:
        check_output_file(output, [corpus], overwrite)
        if output.suffix.lower() == ".spacy":
            raise SettingError(f"{output}: scores are JSON, not a corpus; name a .json file")
    documents = list(read_documents(corpus))
    scores = evaluate_pipeline(load_pipeline(model, device), documents, verbs_only)
    print(f"{corpus}: {sum(map(len, documents))} sentences")
    for name, value in scores.items():
        print(f"  {name:42}{value:6.2f}")
    if output:
        with open_output(output) as stream:
            stream.write(json.dumps(scores, indent=2).encode() + b"\n")
