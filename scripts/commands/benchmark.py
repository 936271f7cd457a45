"""Commands that measure speed, the English model and the rules."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Model

app = typer.Typer()


@app.command()
def benchmark(
    text: Annotated[Path, typer.Argument(help="A text file of paragraphs, or a folder of them.")],
    baseline: Annotated[
        str | None, typer.Option(help="A Python that has another release, to time beside this one.")
    ] = None,
    large: Annotated[bool, typer.Option("--large", help="Time the large model too.")] = False,
    scale: Annotated[
        Path | None, typer.Option(help="A text file on which to measure up to 1M words as well.")
    ] = None,
) -> None:
    """Time the bundled components on one core, beside their peers."""
    from ..benchmark.scale import print_scale
    from ..benchmark.speed import print_speeds

    # Memory comes first: a child process inherits the peak of its parent.
    if scale:
        print_scale(scale)
    print_speeds(text, baseline, large)


@app.command()
def measure_rounding(
    corpus: Annotated[Path, typer.Argument(help="A .spacy file with trees and frames.")],
) -> None:
    """Score the bundled models in float32, and with each int8 product that this processor has."""
    from ..benchmark.rounding import print_rounding

    print_rounding(corpus)


@app.command()
def evaluate_prose(
    split: Annotated[str, typer.Option(help="dev or test.")] = "test",
    model: Model = None,
    downloads: Path = Path("assets/downloads"),
    corpus: Path = Path("corpus"),
) -> None:
    """Score roles from raw text, with the pipeline's own tokens and sentences, and unseen verbs."""
    from spacy_ssprpn.pipeline.loading import load_pipeline

    from ..benchmark.prose import measure_prose

    for line in measure_prose(load_pipeline(model), downloads, corpus, split):
        print(line, flush=True)


@app.command()
def measure_finetune(
    split: Annotated[str, typer.Option(help="dev or test.")] = "test",
    corpus: Path = Path("corpus"),
    seed: Annotated[int, typer.Option(help="Chooses the corrected sentences.")] = 0,
) -> None:
    """Fine-tune on 100 sentences of MASC and of CRAFT, and score the gain and the loss."""
    from ..benchmark.fine_tuning import measure_fine_tuning

    for line in measure_fine_tuning(corpus, split, seed):
        print(line, flush=True)
