"""Commands that compile ADUT's lexicon, train a tagger to measure it on, and report results."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Overwrite
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.files import check_output, check_output_file, check_outputs_in

_TAGGER_SUFFIX = ".safetensors"

commands = typer.Typer(help="Build ADUT's tables, and report on it.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(commands, name="adut")


@commands.command()
def lexicon(
    output: Annotated[Path, typer.Argument(help="Folder to write.")],
    downloads: Annotated[
        Path, typer.Option(help="Folder with propbank-frames, verbnet3 and wordnet.")
    ] = Path("assets/downloads"),
    encoder: Annotated[
        str, typer.Option(help="Hub name or folder of the model whose word vectors are clustered.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    overwrite: Overwrite = False,
) -> None:
    """Compile the tables of PropBank, VerbNet, WordNet and word clusters."""
    from spacy_ssprpn.structures.lexicon.lookups import Lexicon

    from ..adut.lexicon import compile_lexicon, word_vectors

    check_outputs_in(output, Lexicon.file_names(), (), overwrite)
    frames = downloads / "propbank-frames" / "frames"
    verbnet, wordnet = downloads / "verbnet3", downloads / "wordnet"
    compile_lexicon(frames, verbnet, wordnet, *word_vectors(encoder)).to_folder(output)


@commands.command()
def report(
    output: Annotated[Path, typer.Argument(help="Markdown file. The plot goes beside it.")],
    results: Annotated[list[Path], typer.Argument(help="Files written by `ablate`.")],
    overwrite: Overwrite = False,
) -> None:
    """Turn ablations into tables and a plot."""
    from spacy_ssprpn.adut.ablation.results import read_ablations

    from ..adut.report import write_report

    for path in (output, output.with_suffix(".png")):
        check_output(path, results, overwrite)
    write_report(output, [ablation for path in results for ablation in read_ablations(path)])


@commands.command()
def train_tagger(
    output: Annotated[Path, typer.Argument(help=".safetensors file to write.")],
    train: Annotated[Path, typer.Option(help=".spacy corpus with frames.")],
    epochs: Annotated[int, typer.Option(min=1)] = 6,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Train a plain BIO tagger in AllenNLP's style, to measure ADUT on a black box."""
    from spacy_ssprpn.annotations.corpus import read_corpus
    from spacy_ssprpn.pipeline.layers.device import resolve_device

    from ..adut import tagger

    if output.suffix != _TAGGER_SUFFIX:
        raise SettingError(f"{output}: name a file that ends in {_TAGGER_SUFFIX}")
    check_output_file(output, [train], overwrite)
    sentences = list(read_corpus(train))
    tagger.train_tagger(sentences, epochs, resolve_device(device), typer.echo).save(output)
