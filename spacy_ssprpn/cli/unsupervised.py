"""Defines the commands that learn a parser from raw text."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import SettingError
from ..files import atomic_path, check_output_file
from ..output.formats import format_for
from ._options import Overwrite, PipelineOutput, file_name

if TYPE_CHECKING:
    from ..unsupervised.run.config import RunConfig

app = typer.Typer()
Preset = Annotated[
    Path,
    typer.Argument(help="A config such as configs/unsupervised/two-cores.cfg, or a run's folder."),
]
Text = Annotated[str, typer.Option(help="A file, or a folder of .txt files.")]
TextFormat = Annotated[
    str, typer.Option(help="Of --text: text, lines (a sentence each) or tokens.")
]
Seed = Annotated[int, typer.Option(min=0)]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", help="Override a setting, as in --set run.device=cuda."),
]


def run_config(command: str, config: Path, overrides: list[str] | None, **text: Any) -> "RunConfig":
    from spacy.cli._util import parse_config_overrides

    from ..unsupervised.run.config import RunConfig

    for override in overrides or ():
        if "=" not in override or "." not in override.partition("=")[0]:
            raise SettingError(f'--set takes section.name=value, not "{override}"')
    values = parse_config_overrides([f"--{override}" for override in overrides or ()], env_var=None)
    return RunConfig(
        command, config, values | {f"text.{name}": value for name, value in text.items()}
    )


def _own_text(text: str, lang: str, text_format: str) -> dict[str, Any]:
    if text and not lang:
        raise SettingError("Give --text and --lang together, as in --text books --lang de.")
    return {"paths": [text] if text else [], "lang": lang, "format": text_format} if lang else {}


@app.command()
def learn(
    config: Preset,
    output: PipelineOutput,
    text: Text = "",
    trees: Annotated[str, typer.Option(help="A bracket file or a .spacy file, of any size.")] = "",
    lang: Annotated[str, typer.Option(help="spaCy's code. Without it, the config's text.")] = "",
    format: TextFormat = "text",
    pretrained: Annotated[
        bool | None,
        typer.Option(
            "--pretrained/--from-scratch",
            help="By default the parser starts from a multilingual encoder, which is downloaded.",
        ),
    ] = None,
    minutes: Annotated[
        str, typer.Option(metavar="NUMBER", help="The most that training should take on two cores.")
    ] = "",
    seed: Seed = 0,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a parser from raw text, from text and a few trees, or from a treebank."""
    from ..unsupervised.run import learning

    # A run's folder remembers the choice.
    is_open = pretrained is not None or not config.is_dir()
    chosen = [f"run.pretrained={json.dumps(pretrained is not False)}"] if is_open else []
    chosen += overrides or ()
    chosen += [f"budget.minutes={minutes}"] if minutes else []
    setup = run_config("train-teachers", config, chosen, **_own_text(text, lang, format))
    learning.learn(setup, Path(trees) if trees else None, output, seed, overwrite)


@app.command()
def choose_trees(
    config: Preset,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", parser=file_name, metavar="FILE", help="A bracket file."),
    ],
    count: Annotated[int, typer.Option(min=1)] = 50,
    seed: Seed = 0,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the sentences on which the teachers disagree most, with trees to correct."""
    from ..output.readable import indented_tree
    from ..unsupervised.run.stages import Run
    from ..unsupervised.vote.choice import choose_lines

    format_for(output, ["brackets"], "brackets")
    run = Run.open(run_config("choose-trees", config, overrides))
    check_output_file(output, [config, run.text.path, *run.settings.text.paths], overwrite)
    student = run.student(seed)
    sentences = [line.tokens for line in choose_lines(run.dispute(student), count)]
    guesses = zip(sentences, student.parser.parse(sentences), strict=True)
    texts = (indented_tree(list(words), tree).lstrip() for words, tree in guesses)
    with atomic_path(output) as scratch:
        scratch.write_text("\n\n".join(texts) + "\n", encoding="utf-8")
    typer.echo(f"wrote {count} trees to {output}; correct them, and give them as --trees")


@app.command()
def train_teachers(
    config: Preset,
    text: Text = "",
    lang: Annotated[str, typer.Option(help="spaCy's code for the language of --text.")] = "",
    format: TextFormat = "text",
    overrides: Overrides = None,
) -> None:
    """Train the teachers that have not finished, on --text or else on the config's text."""
    from ..unsupervised.run.stages import Run

    if lang and not text:
        raise SettingError("Give --text and --lang together, as in --text books --lang de.")
    setup = run_config("train-teachers", config, overrides, **_own_text(text, lang, format))
    Run.start(setup).train_teachers()


@app.command()
def vote(config: Preset, overrides: Overrides = None) -> None:
    """Combine the teachers' trees into training trees for the student."""
    from ..unsupervised.run.stages import Run

    setup = run_config("vote", config, overrides)
    run = Run.open(setup)
    election = run.election()
    for name, weight in election.weights().items():
        typer.echo(f"{name}: weight {weight:.2f}")
    typer.echo(f"kept {len(election.silver()):,} of {len(run.text):,} trees")
    setup.save(run.settings)


@app.command()
def self_train(
    config: Preset,
    output: PipelineOutput,
    seed: Seed = 0,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a student on the vote's trees, and save it as a spaCy pipeline."""
    from ..unsupervised.run.learning import Destination, student_plan
    from ..unsupervised.run.stages import Run

    setup = run_config("self-train", config, overrides)
    run = Run.open(setup)
    Destination(setup, output, overwrite, None).save(student_plan(run, [], seed))
    setup.save(run.settings)


@app.command()
def few_shot(
    config: Preset,
    trees: Annotated[Path, typer.Option(help="A Penn bracket file or a .spacy file.")],
    output: PipelineOutput,
    seed: Seed = 0,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Teach the student labels from a few gold trees, and save it as a spaCy pipeline."""
    from ..unsupervised.run.learning import Destination, student_plan
    from ..unsupervised.run.stages import Run
    from ..unsupervised.student.fewshot import read_gold_trees

    setup = run_config("few-shot", config, overrides)
    plan = student_plan(Run.open(setup), read_gold_trees(trees), seed)
    Destination(setup, output, overwrite, trees).save(plan)
