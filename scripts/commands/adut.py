"""Adds the commands that build ADUT's tables, train a tagger, and measure and report results."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Overwrite
from spacy_ssprpn.cli.adut import ablate, fit
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.files import check_output, check_output_file, check_outputs_in

_TAGGER_SUFFIX = ".safetensors"

commands = typer.Typer(help="Build ADUT's tables, and report on it.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(commands, name="adut")
commands.command()(fit)
commands.command()(ablate)


@commands.callback()
def register_tagger(
    tagger: Annotated[
        Path | None, typer.Option(help="File written by `train-tagger`, to use as `--base tagger`.")
    ] = None,
) -> None:
    if tagger:
        from spacy import registry

        from spacy_ssprpn.adut.bases import bio_labeller

        from ..adut.tagger import BioTagger

        registry.misc.register("tagger", func=lambda: bio_labeller(BioTagger.load(tagger)))


@commands.command()
def spelling(
    output: Annotated[Path, typer.Argument(help="Folder to write.")],
    text: Annotated[Path, typer.Option(help="Folder of text files.")] = Path("corpus/text"),
    held_out: Annotated[
        Path, typer.Option(help="Corpus of the sentences that must not be counted.")
    ] = Path("corpus/held-out.spacy"),
    overwrite: Overwrite = False,
) -> None:
    """Count the words, word pairs and letters that `respell` chooses by."""
    from spacy_ssprpn.adut.respelling.language import SpellingTables
    from spacy_ssprpn.annotations.corpus import read_corpus
    from spacy_ssprpn.training.distillation.overlap import HeldOut

    from ..adut.spelling import count_spelling, paragraphs_of

    check_outputs_in(output, SpellingTables.file_names(), (), overwrite)
    unwanted = HeldOut(sentence.words for sentence in read_corpus(held_out))
    count_spelling(paragraphs_of(sorted(text.glob("*.txt")), unwanted)).to_folder(output)


@commands.command()
def measure_respell(
    corpus: Annotated[Path, typer.Argument(help=".spacy corpus with gold trees or frames.")],
    noise: Annotated[
        list[str] | None,
        typer.Option(help="clean, typing, scanning, old or spacing. Default: all."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="`large`, if not the default model.")] = None,
    verbs_only: Annotated[bool, typer.Option("--verbs-only", help="As MASC needs.")] = False,
    every: Annotated[int, typer.Option(min=1, help="Take one sentence in this many.")] = 1,
    typos: Annotated[
        Path | None, typer.Option(help="Keep the sentences with Typo=Yes in this UD folder.")
    ] = None,
) -> None:
    """Compare the default pipeline with `transformations = []`, on clean and spoilt text."""
    from spacy_ssprpn.annotations.corpus import read_corpus

    from ..adut.noise import NOISES, spoilt
    from ..adut.respelling import compare, pipelines, sentences_with_typos

    if unknown := set(noise or ()) - set(NOISES):
        raise SettingError(f"There is no noise {min(unknown)!r}. Choose from {', '.join(NOISES)}.")
    gold = list(read_corpus(corpus))[::every]
    if typos:
        marked = set(sentences_with_typos(typos))
        gold = [sentence for sentence in gold if "".join(sentence.words) in marked]
    typer.echo(f"{len(gold):,} sentences, {sum(map(len, gold)):,} words")
    both = pipelines(model)
    for name in noise or NOISES:
        typer.echo(f"{name}: {compare(both, spoilt(gold, name), verbs_only)}")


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
    from ..adut.report import read_ablations, write_report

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
