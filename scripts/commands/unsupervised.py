"""Define the commands that score a raw-text run against gold trees."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Overwrite
from spacy_ssprpn.cli.unsupervised import Overrides, Preset, run_config
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.files import check_outputs_in

app = typer.Typer()


@app.command()
def unsupervised_report(
    configs: Annotated[list[Path], typer.Argument(help="Presets whose teachers are trained.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the report.")],
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Train several seeds of the student, score every stage, and write tables and plots."""
    from spacy_ssprpn.unsupervised.run.stages import Run

    from ..unsupervised.report import FILES, write_report

    if len({config.stem for config in configs}) < len(configs):
        raise SettingError("The report names runs after their configs, so give each its own name.")
    check_outputs_in(output, FILES, configs, overwrite)
    # The report has its own rows for the pretrained student.
    overrides = [*(overrides or ()), "run.pretrained=false"]
    runs = {c.stem: Run.open(run_config("unsupervised-report", c, overrides)) for c in configs}
    write_report(runs, output)
    typer.echo(f"wrote {output / 'report.md'}")


@app.command()
def benchmark_teachers(
    config: Preset,
    margin: Annotated[float, typer.Option(help="The least F1 above that of random trees.")] = 10,
    overrides: Overrides = None,
) -> None:
    """Train a preset's teachers, and fail if one that votes parses no better than chance."""
    from spacy_ssprpn.unsupervised.run.stages import Run

    from ..unsupervised import teachers

    run = Run.start(run_config("train-teachers", config, overrides))
    run.train_teachers()
    for line in teachers.benchmark_teachers(run, margin):
        typer.echo(line)
