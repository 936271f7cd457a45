"""Defines the commands that train and score the sentence-boundary model."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Overwrite

from .data import Assets

app = typer.Typer()

Corpus = Annotated[Path, typer.Option(help="The folder that `prepare` wrote.")]


class Split(str, Enum):
    dev = "dev"
    test = "test"


@app.command()
def train_boundaries(
    output: Annotated[Path, typer.Argument(help="A folder for the model's two files.")],
    words: Annotated[int, typer.Option(min=1, help="How much text to train on.")] = 8_000_000,
    seed: int = 0,
    assets: Assets = Path("assets"),
    corpus: Corpus = Path("corpus"),
    overwrite: Overwrite = False,
) -> None:
    """Train the English sentence-boundary model."""
    from spacy_ssprpn.files import check_outputs_in
    from spacy_ssprpn.pipeline.sentences.splitters import FILES

    from ..boundaries import train as boundaries

    check_outputs_in(output, FILES, [], overwrite)
    boundaries.train_boundaries(assets / "downloads", corpus, output, words, seed, typer.echo)


@app.command()
def score_boundaries(
    split: Split = Split.test,
    model: Annotated[
        Path | None, typer.Option(exists=True, help="A folder from train-boundaries.")
    ] = None,
    peer: Annotated[str | None, typer.Option(help="A spaCy pipeline with a parser.")] = None,
    assets: Assets = Path("assets"),
    corpus: Corpus = Path("corpus"),
) -> None:
    """Print sentence-boundary F1, with precision and recall, for the model and the rules."""
    from spacy_ssprpn.errors import ModelError
    from spacy_ssprpn.pipeline.models.storage import Folder
    from spacy_ssprpn.pipeline.sentences.splitters import BUNDLED, LearnedSplitter, read_splitter

    from ..boundaries.score import boundary_sets, compare_boundaries

    learned = read_splitter(Folder(model or BUNDLED), model or BUNDLED)
    if not isinstance(learned, LearnedSplitter):
        raise ModelError(f"{model} holds no boundary model. Make one with train-boundaries.")
    sets = boundary_sets(assets / "downloads", corpus, split.value)
    for line in compare_boundaries(sets, learned, peer):
        print(line, flush=True)


@app.command()
def score_invariance(
    split: Split = Split.test,
    peer: Annotated[
        str | None, typer.Option(help="A spaCy pipeline whose entities and chunks get merged.")
    ] = None,
    assets: Assets = Path("assets"),
    corpus: Corpus = Path("corpus"),
) -> None:
    """Print role F1 with and without markup, and how often merging tokens changes the events."""
    from spacy_ssprpn import load

    from ..boundaries.invariance import compare_markup, compare_merges

    for line in compare_markup(load(), assets / "downloads", corpus, split.value):
        print(line, flush=True)
    for line in compare_merges(peer, corpus) if peer else ():
        print(line, flush=True)
