"""Commands that learn a parser from raw text."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import SettingError
from ..files import check_outputs_in
from ._options import Overwrite

if TYPE_CHECKING:
    from ..workflows.unsupervised import Stage

app = typer.Typer()
Preset = Annotated[
    Path,
    typer.Argument(help="A config such as configs/unsupervised/two-cores.cfg, or a run's folder."),
]
Output = Annotated[Path, typer.Option("--output", "-o", help="Folder for the pipeline.")]
Seed = Annotated[int, typer.Option(min=0)]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", help="Override a setting, as in --set run.device=cuda."),
]


def _stage(command: str, config: Path, overrides: list[str] | None, **text: Any) -> "Stage":
    from spacy.cli._util import parse_config_overrides

    from ..workflows.unsupervised import Stage

    for override in overrides or ():
        if "=" not in override or "." not in override.partition("=")[0]:
            raise SettingError(f'--set takes section.name=value, not "{override}"')
    values = parse_config_overrides([f"--{override}" for override in overrides or ()], env_var=None)
    return Stage(command, config, values | {f"text.{name}": value for name, value in text.items()})


@app.command()
def train_teachers(
    config: Preset,
    text: Annotated[str, typer.Option(help="A file, or a folder of .txt files.")] = "",
    lang: Annotated[str, typer.Option(help="spaCy's code for the language of --text.")] = "",
    format: Annotated[
        str, typer.Option(help="Of --text: text, lines (a sentence each) or tokens.")
    ] = "text",
    overrides: Overrides = None,
) -> None:
    """Train the teachers that have not finished, on --text or else on the config's text."""
    if bool(text) != bool(lang):
        raise SettingError("Give --text and --lang together, as in --text books --lang de.")
    own_text = {"paths": [text], "lang": lang, "format": format} if text else {}
    run = _stage("train-teachers", config, overrides, **own_text).start_run()
    stats = run.text.stats
    typer.echo(
        f"{stats.words:,} words in {stats.sentences:,} sentences ({stats.left_out:,} too "
        f"short or too long), read as {stats.branching}-branching"
    )
    run.train_teachers()


@app.command()
def vote(config: Preset, overrides: Overrides = None) -> None:
    """Combine the teachers' trees into training trees for the student."""
    stage = _stage("vote", config, overrides)
    run = stage.open_run()
    election = run.election()
    for name, weight in election.weights().items():
        typer.echo(f"{name}: weight {weight:.2f}")
    typer.echo(f"kept {len(election.silver().lengths):,} of {run.text.stats.sentences:,} trees")
    stage.remember()


@app.command()
def self_train(
    config: Preset,
    output: Output,
    seed: Seed = 0,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a student on the vote's trees, and save it as a spaCy pipeline."""
    stage = _stage("self-train", config, overrides)
    run = stage.open_run()
    stage.save_pipeline(lambda: run.student(seed).parser, run.student_key(seed), output, overwrite)


@app.command()
def few_shot(
    config: Preset,
    trees: Annotated[Path, typer.Option(help="A Penn bracket file or a .spacy file.")],
    output: Output,
    seed: Seed = 0,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Teach the student labels from a few gold trees, and save it as a spaCy pipeline."""
    from ..unsupervised.fewshot import few_shot_key, few_shot_parser, read_gold_trees

    stage = _stage("few-shot", config, overrides)
    run, gold = stage.open_run(), read_gold_trees(trees)
    key = few_shot_key(run, run.student_key(seed), gold, seed)
    stage.save_pipeline(
        lambda: few_shot_parser(run, run.student(seed), gold, seed), key, output, overwrite, [trees]
    )


@app.command()
def unsupervised_report(
    configs: Annotated[list[Path], typer.Argument(help="Presets whose teachers are trained.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the report.")],
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Train several seeds of the student, score every stage, and write tables and plots."""
    from ..experiments.unsupervised.report import FILES, write_report

    if len({config.stem for config in configs}) < len(configs):
        raise SettingError("The report names runs after their configs, so give each its own name.")
    check_outputs_in(output, FILES, configs, overwrite)
    runs = {c.stem: _stage("unsupervised-report", c, overrides).open_run() for c in configs}
    write_report(runs, output)
    typer.echo(f"wrote {output / 'report.md'}")
