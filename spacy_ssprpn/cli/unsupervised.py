"""Commands that learn a parser from raw text."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import SettingError

if TYPE_CHECKING:
    from ..unsupervised.settings import Settings

app = typer.Typer()
Preset = Annotated[
    Path, typer.Argument(help="A config such as configs/unsupervised/two-cores.cfg.")
]
Output = Annotated[Path, typer.Option("--output", "-o", help="Folder for the pipeline.")]
Seed = Annotated[int, typer.Option(min=0)]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", help="Override a setting, as in --set run.device=cuda."),
]


def _settings(config: Path, overrides: list[str] | None, **text: Any) -> "Settings":
    from spacy.cli._util import parse_config_overrides

    from ..components import encoders  # noqa: F401 (registers the student's encoders)
    from ..unsupervised.settings import load_settings

    for override in overrides or ():
        if "=" not in override or "." not in override.partition("=")[0]:
            raise SettingError(f'--set takes section.name=value, not "{override}"')
    values = parse_config_overrides([f"--{override}" for override in overrides or ()], env_var=None)
    return load_settings(config, values | {f"text.{name}": value for name, value in text.items()})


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
    from ..workflows.unsupervised import start_run

    if bool(text) != bool(lang):
        raise SettingError("Give --text and --lang together, as in --text books --lang de.")
    own_text = {"paths": [text], "lang": lang, "format": format} if text else {}
    run = start_run(_settings(config, overrides, **own_text))
    stats = run.text.stats
    typer.echo(
        f"{stats.words:,} words in {stats.sentences:,} sentences ({stats.left_out:,} too "
        f"short or too long), read as {stats.branching}-branching"
    )
    run.train_teachers()


@app.command()
def vote(config: Preset, overrides: Overrides = None) -> None:
    """Combine the teachers' trees into training trees for the student."""
    from ..unsupervised.run import Run

    run = Run(_settings(config, overrides))
    election = run.election()
    for name, weight in election.weights().items():
        typer.echo(f"{name}: weight {weight:.2f}")
    typer.echo(f"kept {len(election.silver().lengths):,} of {run.text.stats.sentences:,} trees")


@app.command()
def self_train(config: Preset, output: Output, seed: Seed = 0, overrides: Overrides = None) -> None:
    """Train a student on the vote's trees, and save it as a spaCy pipeline."""
    from ..unsupervised.run import Run
    from ..workflows.unsupervised import save_pipeline

    run = Run(_settings(config, overrides))
    save_pipeline(run.student(seed).parser, run.text.stats.lang, output)
    typer.echo(f"saved the parser in {output}")


@app.command()
def few_shot(
    config: Preset,
    trees: Annotated[Path, typer.Option(help="A Penn bracket file or a .spacy file.")],
    output: Output,
    seed: Seed = 0,
    overrides: Overrides = None,
) -> None:
    """Teach the student labels from a few gold trees, and save it as a spaCy pipeline."""
    from ..unsupervised.fewshot import few_shot_parser, read_gold_trees
    from ..unsupervised.run import Run
    from ..workflows.unsupervised import save_pipeline

    run, gold = Run(_settings(config, overrides)), read_gold_trees(trees)
    parser = few_shot_parser(run, run.student(seed), gold, seed)
    save_pipeline(parser, run.text.stats.lang, output)
    typer.echo(f"saved the parser in {output}")


@app.command()
def unsupervised_report(
    configs: Annotated[list[Path], typer.Argument(help="Presets whose teachers are trained.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the report.")],
    overrides: Overrides = None,
) -> None:
    """Train several seeds of the student, score every stage, and write tables and plots."""
    from ..experiments.unsupervised.report import write_report
    from ..unsupervised.run import Run

    if len({config.stem for config in configs}) < len(configs):
        raise SettingError("The report names runs after their configs, so give each its own name.")
    write_report({config.stem: Run(_settings(config, overrides)) for config in configs}, output)
    typer.echo(f"wrote {output / 'report.md'}")
