"""These commands train and score the pronoun resolver, and build the table of parts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_ssprpn.cli._options import Model

from .boundaries import Split
from .data import Assets, Mirror, mirror_folder

app = typer.Typer()


@app.command()
def train_pronouns(
    large: Annotated[bool, typer.Option(help="Train for the large model, without GAP.")] = False,
    with_dev: Annotated[bool, typer.Option(help="Also learn from the dev documents.")] = True,
    assets: Assets = Path("assets"),
    mirror: Mirror = "",
) -> None:
    """Train the link scorer of a bundled English model, and store it in that model's folder."""
    import spacy_ssprpn
    from spacy_ssprpn.pipeline.models.bundled import model_folder
    from spacy_ssprpn.pipeline.pronouns.model import FILE, Resolver
    from spacy_ssprpn.pipeline.pronouns.network import LinkScorer

    from ..corpora.fetch import fetch
    from ..pronouns.corpora import GAP, read_texts, written_texts
    from ..pronouns.examples import make_examples
    from ..pronouns.train import save_scorer, train_scorer

    fetch(assets, mirror_folder(mirror), typer.echo, "coreference")
    model, splits = "bundled:large" if large else None, ("train", "dev")[: 1 + with_dev]
    nlp = spacy_ssprpn.load(model)
    pipe: Any = nlp.get_pipe("ss_prpn_parser")
    encoder = pipe.model.ready().encoder
    resolver = Resolver(encoder, LinkScorer(encoder.width))
    texts = read_texts(assets / "downloads", nlp)
    chosen = [text for text in texts if text.split in splits and not (large and text.corpus == GAP)]
    chosen += written_texts(assets / "pronouns.txt", nlp)
    resolver.head = train_scorer(list(make_examples(chosen, pipe, resolver)), typer.echo)
    save_scorer(resolver, model_folder(model) / FILE)


@app.command()
def score_pronouns(
    split: Split = Split.test,
    model: Model = None,
    gap: Annotated[bool, typer.Option(help="Score GAP too, which is most of the text.")] = True,
    assets: Assets = Path("assets"),
    mirror: Mirror = "",
) -> None:
    """Print the precision and recall of referents and the accuracy of parts, with baselines."""
    import spacy_ssprpn
    from spacy_ssprpn.pipeline.loading import ROLE_FACTORIES, pipes_made_by

    from ..corpora.fetch import fetch
    from ..pronouns.corpora import GAP, read_texts
    from ..pronouns.score import score_parts, score_referents

    fetch(assets, mirror_folder(mirror), typer.echo, "coreference")
    nlp = spacy_ssprpn.load(model)
    texts = read_texts(assets / "downloads", nlp)
    print(score_parts(nlp, texts, assets / "parts.tsv", split.value))
    nlp.select_pipes(disable=pipes_made_by(nlp, *ROLE_FACTORIES))
    texts = read_texts(assets / "downloads", nlp)
    chosen = (text for text in texts if text.split == split.value and (gap or text.corpus != GAP))
    for line in score_referents(nlp, chosen):
        print(line)


@app.command()
def build_parts(assets: Assets = Path("assets")) -> None:
    """Build the bundled table of parts from PropBank's frame files and a list of corrections."""
    from spacy_ssprpn.annotations.participants.parts import PartTable
    from spacy_ssprpn.structures.lexicon.frame_files import read_rolesets

    from ..pronouns.parts import parts_table

    rolesets = read_rolesets(assets / "downloads" / "propbank-frames" / "frames")
    parts = parts_table(rolesets, assets / "part-corrections.tsv")
    PartTable.from_tables(parts=parts).to_folder(PartTable.FOLDER)
