"""`spacy-ssprpn adut …`: compile the lexicon, fit ADUT to a base, and measure what it gains."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError
from ..files import check_output, check_outputs_in
from ..structures.frames import RoleLabeller
from ._options import Overwrite

_BUNDLED = "bundled"
_TAGGER_SUFFIX = ".safetensors"
_BASE_HELP = (
    "Folder of a trained labeller, the name of a registered function that makes a base, or a file "
    "written by `train-tagger`."
)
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
def fit(
    output: Annotated[Path, typer.Argument(help="Folder to write the profile to.")],
    text: Annotated[
        list[Path] | None,
        typer.Option(help="Text files or folders that the base never saw, for --teacher to label."),
    ] = None,
    teacher: Annotated[
        str, typer.Option(help="A stronger labeller, named like --base.")
    ] = _BUNDLED,
    labels: Annotated[
        Path | None, typer.Option(help="Such text, already labelled: a folder written by `label`.")
    ] = None,
    words: Annotated[
        int, typer.Option(min=1, help="Most words to take from --text, and from --labels.")
    ] = 400_000,
    dev: Annotated[
        list[Path] | None, typer.Option(help="Held-out .spacy corpus. Can be repeated.")
    ] = None,
    train: Annotated[
        list[Path] | None,
        typer.Option(help="The base's training corpus. Without it, OUTPUT keeps its counts."),
    ] = None,
    base: Annotated[str, typer.Option(help=_BASE_HELP)] = _BUNDLED,
    transformation: Annotated[
        list[str] | None, typer.Option(help="One to try beside the built-in ones.")
    ] = None,
    budget: Annotated[
        float, typer.Option(min=0, help="Most words of variants for each word of text.")
    ] = 1.5,
    any_tagger: Annotated[
        bool,
        typer.Option(
            "--any-tagger", help="Make the profile safe for taggers stronger than --base."
        ),
    ] = False,
    parser: ParserFolder = None,
    code: Code = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn which rewrites help a base on which frames, and how to pool their answers."""
    from ..adut.fitting.setup import fit_profile, label_text, read_labels, set_up
    from ..adut.profile import Profile
    from ..adut.transformations import BUILT_IN, find_transformation
    from ..annotations.corpus import read_corpus

    if not (text or labels or dev):
        raise SettingError("There is nothing to fit on. Give --text, --labels or --dev.")
    if text and teacher == base:
        raise SettingError("A base cannot teach itself. Name a stronger labeller with --teacher.")
    if teacher != _BUNDLED and not text:
        raise SettingError("--teacher has nothing to label. Give --text.")
    # Tuning again in place is what a call with --dev alone asks for.
    check_outputs_in(output, Profile.file_names(), (), overwrite or not (train or text or labels))
    _import_code(code)
    candidates = list(dict.fromkeys([*BUILT_IN, *(transformation or ())]))
    for name in candidates:
        find_transformation(name)
    setup = set_up(_base_named(base), parser)
    if any_tagger and setup.base.gives_probabilities:
        raise SettingError(
            f"--any-tagger needs a base that gives only tags, and {base} has scores."
        )
    is_new = train or not any((output / name).exists() for name in Profile.file_names())
    earlier = None if is_new else Profile.from_folder(output)
    known, gold = ([s for path in paths or () for s in read_corpus(path)] for paths in (train, dev))
    taught = read_labels(labels, words) if labels else []
    taught += (
        label_text(setup, None if teacher == _BUNDLED else teacher, text, words) if text else []
    )
    profile = fit_profile(
        setup, earlier, known, gold, taught, candidates, budget, typer.echo, any_tagger
    )
    profile.to_folder(output)


@commands.command()
def ablate(
    output: Annotated[Path, typer.Argument(help="JSON file to write.")],
    corpora: Annotated[list[Path], typer.Argument(help=".spacy corpora with gold frames.")],
    base: Annotated[str, typer.Option(help=_BASE_HELP)] = _BUNDLED,
    profile: Annotated[Path | None, typer.Option(help="Folder written by `fit`.")] = None,
    dependencies: Annotated[
        str | None, typer.Option(help="spaCy pipeline whose parse adds a multi-parse row.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Only the base alone, `phrases` and the defaults.")
    ] = False,
    tags_only: Annotated[
        bool, typer.Option("--tags-only", help="Hide the base's scores, as BIO tags would.")
    ] = False,
    parser: ParserFolder = None,
    code: Code = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure the base alone, each transformation, all together and the defaults."""
    from ..adut.ablation import measure as ablation
    from ..adut.ablation.results import Ablation, write_ablations
    from ..adut.ablation.tags_only import TagsOnly
    from ..adut.fitting.setup import dependency_trees, set_up
    from ..adut.profile import Profile, default_profile

    check_output(output, [*corpora, code, *(profile.glob("*.gz") if profile else ())], overwrite)
    _import_code(code)
    setup = set_up(_base_named(base), parser)
    name = Path(base).name
    if tags_only:
        setup, name = setup._replace(base=TagsOnly(setup.base)), f"{name}, tags only"
    if setup.foreign and not profile:
        raise SettingError(f"{base} is not English, as the bundled profile is. Give --profile.")
    fitted = Profile.from_folder(profile) if profile else default_profile(setup.base)
    samples = [setup.sample(path.stem, path) for path in corpora]
    results = []
    for sample in samples:
        second = dependency_trees(dependencies, sample) if dependencies else None
        rows = []
        for row in ablation.ablate(setup.base, setup.lexicon, fitted, sample, second, quick):
            typer.echo(f"{sample.name}, {row.setting}: F1 {100 * row.counts.f1:.2f}")
            rows.append(row)
        defaults = fitted.table("tuning")["transformations"]
        results.append(Ablation(name, sample.name, len(sample), defaults, rows))
    write_ablations(output, results)


def _base_named(name: str) -> str | RoleLabeller | None:
    if name.endswith(_TAGGER_SUFFIX):
        from scripts.adut.tagger import BioTagger

        from ..adut.bases import BioLabeller

        return BioLabeller(BioTagger.load(Path(name)).predict_tokenized)
    return None if name == _BUNDLED else name


def _import_code(path: Path | None) -> None:
    from spacy.util import import_file

    if path is not None:
        import_file("python_code", path)
