"""`spacy-ssprpn adut …`: compile the lexicon, fit ADUT to a base, and measure what it gains."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError
from ..files import check_output, check_outputs_in
from ._options import Overwrite

_BUNDLED = "bundled"
_BASE_HELP = "Folder of a trained labeller, or the name of a registered function that makes a base."
ParserFolder = Annotated[
    str | None, typer.Option(help="Folder of a trained parser, if not the bundled English one.")
]
Code = Annotated[
    Path | None,
    typer.Option(
        exists=True, dir_okay=False, help="Python file that registers a base or transformations."
    ),
]

commands = typer.Typer(help="Fit ADUT to a role labeller and measure it.", no_args_is_help=True)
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
    from ..adut.fitting.lexicon import compile_lexicon, word_vectors
    from ..lexicon.lookups import Lexicon

    check_outputs_in(output, Lexicon.file_names(), (), overwrite)
    frames = downloads / "propbank-frames" / "frames"
    verbnet, wordnet = downloads / "verbnet3", downloads / "wordnet"
    compile_lexicon(frames, verbnet, wordnet, *word_vectors(encoder)).to_folder(output)


@commands.command()
def fit(
    output: Annotated[Path, typer.Argument(help="Folder to write the profile to.")],
    dev: Annotated[list[Path], typer.Option(help="Held-out .spacy corpus. Can be repeated.")],
    train: Annotated[
        list[Path] | None,
        typer.Option(help="The base's training corpus. Without it, OUTPUT is tuned again."),
    ] = None,
    base: Annotated[str, typer.Option(help=_BASE_HELP)] = _BUNDLED,
    transformation: Annotated[
        list[str] | None, typer.Option(help="One to try beside the built-in ones.")
    ] = None,
    budget: Annotated[
        float, typer.Option(min=0, help="Most words of variants for each word of text.")
    ] = 1.5,
    parser: ParserFolder = None,
    code: Code = None,
    overwrite: Overwrite = False,
) -> None:
    """Build a base's statistics and rules, then choose and weight its transformations."""
    from ..adut.fitting.profiles import learn_profile, tune_profile
    from ..adut.profile import Profile
    from ..adut.transformations import BUILT_IN, find_transformation
    from ..annotations.corpus import read_corpus
    from ..workflows.adut import set_up

    # Tuning again in place is what a call without --train asks for.
    check_outputs_in(output, Profile.file_names(), (), overwrite or not train)
    _import_code(code)
    candidates = [*BUILT_IN, *(transformation or ())]
    for name in candidates:
        find_transformation(name)
    setup = set_up(None if base == _BUNDLED else base, parser)
    samples = [setup.sample(str(path), path) for path in dev]
    if train:
        sentences = [sentence for path in train for sentence in read_corpus(path)]
        profile = learn_profile(setup.base, sentences, setup.parse, typer.echo)
    else:
        profile = Profile.from_folder(output)
    tuned = tune_profile(
        setup.base, setup.lexicon, profile, samples, candidates, budget, typer.echo
    )
    tuned.to_folder(output)


@commands.command()
def ablate(
    output: Annotated[Path, typer.Argument(help="JSON file to write.")],
    corpora: Annotated[list[Path], typer.Argument(help=".spacy corpora with gold frames.")],
    base: Annotated[str, typer.Option(help=_BASE_HELP)] = _BUNDLED,
    profile: Annotated[Path | None, typer.Option(help="Folder written by `fit`.")] = None,
    dependencies: Annotated[
        str | None, typer.Option(help="spaCy pipeline whose parse adds a multi-parse row.")
    ] = None,
    parser: ParserFolder = None,
    code: Code = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure the base alone, each transformation, all together and the defaults."""
    from ..adut.profile import Profile, bundled_profile
    from ..experiments.adut import ablation
    from ..workflows.adut import dependency_trees, set_up

    check_output(output, [*corpora, code, *(profile.glob("*.gz") if profile else ())], overwrite)
    _import_code(code)
    setup = set_up(None if base == _BUNDLED else base, parser)
    if not (profile or setup.is_english):
        raise SettingError(f"{base} is not English, as the bundled profile is. Give --profile.")
    fitted = Profile.from_folder(profile) if profile else bundled_profile()
    samples = [setup.sample(path.stem, path) for path in corpora]
    results = []
    for sample in samples:
        second = dependency_trees(dependencies, sample) if dependencies else None
        rows = []
        for row in ablation.ablate(setup.base, setup.lexicon, fitted, sample, second):
            typer.echo(f"{sample.name}, {row.setting}: F1 {100 * row.counts.f1:.2f}")
            rows.append(row)
        defaults = fitted.table("tuning")["transformations"]
        results.append(
            ablation.Ablation(Path(base).name, sample.name, len(sample.queries), defaults, rows)
        )
    ablation.write_ablations(output, results)


@commands.command()
def report(
    output: Annotated[Path, typer.Argument(help="Markdown file. The plot goes beside it.")],
    results: Annotated[list[Path], typer.Argument(help="Files written by `ablate`.")],
    overwrite: Overwrite = False,
) -> None:
    """Turn ablations into tables and a plot."""
    from ..experiments.adut.ablation import read_ablations
    from ..experiments.adut.report import write_report

    for path in (output, output.with_suffix(".png")):
        check_output(path, results, overwrite)
    write_report(output, [ablation for path in results for ablation in read_ablations(path)])


def _import_code(path: Path | None) -> None:
    from spacy.util import import_file

    if path is not None:
        import_file("python_code", path)
