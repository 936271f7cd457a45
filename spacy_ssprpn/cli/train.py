"""Defines the commands that make models: `train`, `finetune`, `label` and `quantise`."""

from pathlib import Path
from typing import Annotated

import typer

from ._options import Device, GivenFormat, Lang, Overwrite, Pipeline, PipelineOutput, TextColumn
from .convert import NewLabels

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A config such as configs/parser.cfg.")],
    output: PipelineOutput,
    code: Annotated[
        Path | None, typer.Option(help="A Python file that registers encoders.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a pipeline, or resume a stopped run. Override settings as in --paths.train FILE."""
    from spacy.cli._util import import_code, parse_config_overrides

    from ..training.recipe import train_pipeline

    import_code(code)
    train_pipeline(config, output, parse_config_overrides(context.args), overwrite)


@app.command()
def finetune(
    corpus: Annotated[Path, typer.Argument(help="A .marked or .spacy file, or as for convert.")],
    output: PipelineOutput,
    model: Annotated[str | None, typer.Option(help="A pipeline; default: the bundled one.")] = None,
    dev: Annotated[Path | None, typer.Option(help="Other sentences, to score on.")] = None,
    device: Device = None,
    lang: Lang = None,
    new_label: NewLabels = None,
    overwrite: Overwrite = False,
) -> None:
    """Adapt a pipeline to a few corrected sentences. Its size, speed and components stay."""
    from ..training.finetuning.run import fine_tune

    fine_tune(corpus, output, typer.echo, model, dev, device, overwrite, new_label or (), lang)


@app.command()
def label(
    teacher: Pipeline,
    inputs: Annotated[list[Path], typer.Argument(help="What `annotate` reads, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the shards.")],
    words: Annotated[int | None, typer.Option(min=1, help="Stop after about this many.")] = None,
    held_out: Annotated[
        list[Path] | None, typer.Option(help="A .spacy corpus whose sentences to leave out.")
    ] = None,
    processes: Annotated[int, typer.Option(min=1, help="How many workers share the text.")] = 1,
    input_format: GivenFormat = None,
    text_column: TextColumn = None,
    overwrite: Overwrite = False,
) -> None:
    """Label text with a teacher's trees and frames, to train a student. A stopped run resumes."""
    from ..pipeline.inputs.sources import Inputs
    from ..training.distillation.run import label_corpus

    texts = Inputs(inputs, input_format and input_format.value, text_column)
    label_corpus(teacher, texts, output, typer.echo, words, held_out or (), processes, overwrite)


@app.command()
def quantise(model: Pipeline, output: Path, overwrite: Overwrite = False) -> None:
    """Copy a pipeline with its transformer in int8, which is smaller and faster."""
    from ..files import check_output
    from ..pipeline.loading import load_saved
    from ..training.models import quantise_pipeline, save_trained

    check_output(output, [model], overwrite)
    nlp = load_saved(model)
    quantise_pipeline(nlp)
    save_trained(nlp, output)
