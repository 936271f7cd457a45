"""The `bundle` command."""

from pathlib import Path

import typer

from spacy_ssprpn.cli._options import Overwrite, Pipeline

app = typer.Typer()


@app.command()
def bundle(model: Pipeline, output: Path, overwrite: Overwrite = False) -> None:
    """Write a pipeline's weights in the layout of spacy_ssprpn/bundled/en."""
    from spacy_ssprpn.files import check_output
    from spacy_ssprpn.pipeline.loading import load_pipeline
    from spacy_ssprpn.training.models import quantise_pipeline, write_bundle

    check_output(output, [model], overwrite)
    nlp = load_pipeline(model)
    quantise_pipeline(nlp)
    write_bundle(nlp, output)
