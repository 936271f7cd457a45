"""Commands that measure speed, the English model and the rules."""

from pathlib import Path
from typing import Annotated

import typer

from ._options import Model

app = typer.Typer()


@app.command()
def benchmark(
    corpus: Annotated[Path, typer.Argument(help="A .spacy file with trees and frames.")],
    scale: Annotated[
        Path | None, typer.Option(help="A text file on which to measure up to 1M words as well.")
    ] = None,
) -> None:
    """Time the bundled components on one core, beside their peers."""
    from ..experiments.benchmark import compare_speeds, measure_scale

    # Memory comes first: a child process inherits the peak of its parent, which BERT would raise.
    for line in measure_scale(scale) if scale else ():
        print(line, flush=True)
    for comparison in compare_speeds(corpus):
        print(comparison, flush=True)


@app.command()
def measure_answers(
    assets: Annotated[Path, typer.Option(help="Has events.jsonl and the downloads.")] = Path(
        "assets"
    ),
    model: Model = None,
) -> None:
    """Score triples on CaRB, heads against UD, and events against labels, and time them."""
    from ..experiments.answers import report

    for line in report.measure_answers(assets, model):
        print(line, flush=True)


@app.command()
def evaluate_prose(
    split: Annotated[str, typer.Option(help="dev or test.")] = "test",
    model: Model = None,
    downloads: Path = Path("assets/downloads"),
    corpus: Path = Path("corpus"),
) -> None:
    """Score roles from raw text, with the pipeline's own tokens and sentences, and unseen verbs."""
    from ..experiments.prose import measure_prose
    from ..pipelines import load_pipeline

    for line in measure_prose(load_pipeline(model), downloads, corpus, split):
        print(line, flush=True)


@app.command()
def check_device(
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    compile: Annotated[bool, typer.Option("--compile", help="Use torch.compile as well.")] = False,
) -> None:
    """Compare PRPN's values on a device with the plain version's on the CPU, and time both."""
    from ..experiments import device_check

    for line in device_check.check_device(device, compile):
        print(line, flush=True)
