"""Defines the `adut` commands, which fit ADUT to a role labeller and measure what it gains."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError
from ..files import check_output, check_outputs_in
from ..output.formats import format_for
from ._options import Overwrite, file_name

_BUNDLED = "bundled"
_BASE_HELP = "`large`, a trained labeller's folder, or a registered function that makes a base."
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
    least_gain: Annotated[
        float, typer.Option(min=0, help="Points of F1 that the rewrites must gain to be defaults.")
    ] = 0.0,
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
    """Learn which sentence rewrites help a role labeller on which frames, and how to pool them."""
    from spacy.cli._util import import_code

    from ..adut.fitting.setup import fit_profile, label_text, read_labels, set_up
    from ..adut.profile import Profile
    from ..adut.transformations import BUILT_IN, RESPELL, find_transformation
    from ..annotations.corpus import read_corpus

    if not (text or labels or dev):
        raise SettingError("There is nothing to fit on. Give --text, --labels or --dev.")
    if text and teacher == base:
        raise SettingError(
            "A base cannot teach itself. Name a stronger one, as in --teacher large."
        )
    if teacher != _BUNDLED and not text:
        raise SettingError("--teacher has nothing to label. Give --text.")
    # Tuning again in place is what a call with --dev alone asks for.
    check_outputs_in(output, Profile.file_names(), (), overwrite or not (train or text or labels))
    import_code(code)
    candidates = list(dict.fromkeys([*BUILT_IN, *(transformation or ())]))
    candidates = [name for name in candidates if name != RESPELL]  # It needs no fitting.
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
    taught += label_text(setup, _base_named(teacher), text, words) if text else []
    profile = fit_profile(
        setup,
        earlier,
        known,
        gold,
        taught,
        typer.echo,
        candidates=candidates,
        budget=budget,
        any_tagger=any_tagger,
        least_gain=least_gain,
    )
    profile.to_folder(output)


@commands.command()
def ablate(
    output: Annotated[
        Path, typer.Argument(parser=file_name, metavar="FILE", help="JSON file to write.")
    ],
    corpora: Annotated[list[Path], typer.Argument(help=".spacy corpora with gold frames.")],
    base: Annotated[str, typer.Option(help=_BASE_HELP)] = _BUNDLED,
    profile: Annotated[Path | None, typer.Option(help="Folder written by `fit`.")] = None,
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
    """Score a role labeller alone, with each transformation, with all, and with the defaults."""
    from spacy.cli._util import import_code

    from ..adut import ablation
    from ..adut.bases import TagsOnly
    from ..adut.fitting.setup import set_up
    from ..adut.profile import Profile, bundled_profile

    check_output(output, [*corpora, code, *(profile.glob("*.gz") if profile else ())], overwrite)
    format_for(output, ["json"], "json")
    import_code(code)
    setup = set_up(_base_named(base), parser)
    name = Path(base).name
    if tags_only:
        setup, name = setup._replace(base=TagsOnly(setup.base)), f"{name}, tags only"
    if setup.foreign and not profile:
        raise SettingError(f"{base} is not English, as the bundled profile is. Give --profile.")
    has_scores = setup.base.gives_probabilities
    fitted = Profile.from_folder(profile) if profile else bundled_profile(has_scores)
    samples = [setup.sample(path.stem, path) for path in corpora]
    results = []
    for sample in samples:
        rows = []
        for row in ablation.ablate(setup, fitted, sample, quick):
            typer.echo(f"{sample.name}, {row.setting}: F1 {100 * row.counts.f1:.2f}")
            rows.append(row)
        defaults = fitted.tuning["transformations"]
        results.append(ablation.Ablation(name, sample.name, len(sample), defaults, rows))
    ablation.write_ablations(output, results)


def _base_named(name: str) -> str | None:
    return None if name == _BUNDLED else name
