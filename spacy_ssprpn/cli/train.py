"""Commands that make models."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
Pipeline = Annotated[str, typer.Argument(help="A trained pipeline's folder or package name.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="Folder for the pipeline.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result.")]


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A config such as configs/parser.cfg.")],
    output: Output,
    code: Annotated[
        Path | None, typer.Option(help="A Python file that registers encoders.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a pipeline, or resume after a kill. Override settings as in --paths.train FILE."""
    from spacy.cli._util import import_code, parse_config_overrides

    from ..workflows.training import train_pipeline

    import_code(code)
    train_pipeline(config, output, parse_config_overrides(context.args), overwrite)


@app.command()
def quantise(model: Pipeline, output: Path, overwrite: Overwrite = False) -> None:
    """Copy a pipeline with its transformer in int8, which is smaller and faster."""
    from ..files import check_output
    from ..pipelines import load_saved
    from ..workflows.models import quantise_pipeline, save_trained

    check_output(output, [model], overwrite)
    nlp = load_saved(model)
    quantise_pipeline(nlp)
    save_trained(nlp, output)


@app.command()
def bundle(model: Pipeline, output: Path, overwrite: Overwrite = False) -> None:
    """Write a pipeline's weights in the layout of spacy_ssprpn/bundled/en."""
    from ..files import check_output
    from ..pipelines import load_saved
    from ..workflows.models import write_bundle

    check_output(output, [model], overwrite)
    write_bundle(load_saved(model), output)
