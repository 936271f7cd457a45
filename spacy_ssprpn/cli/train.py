"""Commands that make models."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
Pipeline = Annotated[str, typer.Argument(help="A trained pipeline's folder or package name.")]


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A config such as configs/parser.cfg.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the pipeline.")],
) -> None:
    """Train a pipeline, or resume after a kill. Override settings as in --paths.train FILE."""
    from spacy.cli._util import parse_config_overrides

    from ..workflows.training import train_pipeline

    train_pipeline(config, output, parse_config_overrides(context.args))


@app.command()
def quantise(model: Pipeline, output: Path) -> None:
    """Copy a pipeline with its transformer in int8, which is smaller and faster."""
    from ..pipelines import load_saved
    from ..workflows.training import quantise_pipeline

    nlp = load_saved(model)
    quantise_pipeline(nlp)
    output.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)


@app.command()
def bundle(model: Pipeline, output: Path) -> None:
    """Write a pipeline's weights in the layout of spacy_ssprpn/bundled/en."""
    from ..pipelines import load_saved
    from ..workflows.training import write_bundle

    write_bundle(load_saved(model), output)
