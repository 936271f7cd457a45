"""`spacy-ssprpn adut …`: compile the lexicon, fit ADUT to a base, and measure what it gains."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..adut.fitting.samples import Sample
    from ..structures.frames import RoleLabeller
    from ..structures.trees import Tree

_BUNDLED = "bundled"
_BASE_HELP = "Folder of a trained labeller, or the name of a registered function that makes a base."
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
) -> None:
    """Compile the tables of PropBank, VerbNet, WordNet and word clusters."""
    from ..adut.fitting.lexicon import compile_lexicon, word_vectors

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
    code: Code = None,
) -> None:
    """Build a base's statistics and rules, then choose and weight its transformations."""
    from ..adut.fitting.profiles import learn_profile, tune_profile
    from ..adut.fitting.samples import Sample
    from ..adut.lexicon import bundled_lexicon
    from ..adut.profile import Profile
    from ..adut.transformations import BUILT_IN, find_transformation
    from ..annotations.corpus import read_corpus
    from ..models.bundled import load_parser

    _import_code(code)
    candidates = [*BUILT_IN, *(transformation or ())]
    for name in candidates:
        find_transformation(name)
    labeller, parse = _load_base(base), load_parser().parse
    samples = [Sample.of(str(path), read_corpus(path), parse) for path in dev]
    if train:
        sentences = [sentence for path in train for sentence in read_corpus(path)]
        profile = learn_profile(labeller, sentences, parse, typer.echo)
    else:
        profile = Profile.from_folder(output)
    lexicon = bundled_lexicon()
    tune_profile(labeller, lexicon, profile, samples, candidates, budget, typer.echo).to_folder(
        output
    )


@commands.command()
def ablate(
    output: Annotated[Path, typer.Argument(help="JSON file to write.")],
    corpora: Annotated[list[Path], typer.Argument(help=".spacy corpora with gold frames.")],
    base: Annotated[str, typer.Option(help=_BASE_HELP)] = _BUNDLED,
    profile: Annotated[Path | None, typer.Option(help="Folder written by `fit`.")] = None,
    dependencies: Annotated[
        str | None, typer.Option(help="spaCy pipeline whose parse adds a multi-parse row.")
    ] = None,
    code: Code = None,
) -> None:
    """Measure the base alone, each transformation, all together and the defaults."""
    from ..adut.fitting.samples import Sample
    from ..adut.lexicon import bundled_lexicon
    from ..adut.profile import Profile, bundled_profile
    from ..annotations.corpus import read_corpus
    from ..experiments.adut import ablation
    from ..models.bundled import load_parser

    _import_code(code)
    labeller, parse = _load_base(base), load_parser().parse
    fitted = Profile.from_folder(profile) if profile else bundled_profile()
    samples = [Sample.of(path.stem, read_corpus(path), parse) for path in corpora]
    results = []
    for sample in samples:
        second = _dependency_trees(dependencies, sample) if dependencies else None
        rows = []
        for row in ablation.ablate(labeller, bundled_lexicon(), fitted, sample, second):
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
) -> None:
    """Turn ablations into tables and a plot."""
    from ..experiments.adut.ablation import read_ablations
    from ..experiments.adut.report import write_report

    write_report(output, [ablation for path in results for ablation in read_ablations(path)])


def _import_code(path: Path | None) -> None:
    from spacy.util import import_file

    if path is not None:
        import_file("python_code", path)


def _load_base(name: str) -> "RoleLabeller":
    from spacy import registry

    from ..components.adut_bases import stored_labeller

    if name in registry.misc:
        return registry.misc.get(name)()
    labeller = stored_labeller(None if name == _BUNDLED else name)
    labeller.model.get()
    return labeller


def _dependency_trees(pipeline: str, sample: "Sample") -> "list[Tree]":
    from spacy.tokens import Doc

    from ..annotations.segmentation import mark_one_sentence
    from ..components.adut import dependency_tree
    from ..pipelines import ADUT, PARSER, load_pipeline, pipes_made_by

    nlp = load_pipeline(pipeline)
    nlp.select_pipes(disable=pipes_made_by(nlp, PARSER, ADUT))
    docs = nlp.pipe(mark_one_sentence(Doc(nlp.vocab, [*query.words])) for query in sample.queries)
    return [
        dependency_tree([*doc], tree.tags) for doc, tree in zip(docs, sample.trees, strict=True)
    ]
