"""The `unsupervised-report` command."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_ssprpn.cli._options import Overwrite
from spacy_ssprpn.cli.unsupervised import Overrides, _stage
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
    from ..unsupervised.report import FILES, write_report

    if len({config.stem for config in configs}) < len(configs):
        raise SettingError("The report names runs after their configs, so give each its own name.")
    check_outputs_in(output, FILES, configs, overwrite)
    # The report has its own rows for the pretrained student.
    overrides = [*(overrides or ()), "run.pretrained=false"]
    runs = {c.stem: _stage("unsupervised-report", c, overrides).open_run() for c in configs}
    write_report(runs, output)
    typer.echo(f"wrote {output / 'report.md'}")
