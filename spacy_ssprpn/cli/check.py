"""Defines the `check-device` command."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def check_device(
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
    compile: Annotated[
        bool, typer.Option("--compile", help="Use torch.compile for PRPN's steps.")
    ] = False,
) -> None:
    """Compare a device's values with the CPU's, and time inference, training and the teachers."""
    from ..pipeline.layers.device import resolve_device
    from .device_check import report
    from .device_check.trial import Trial

    report.check_device(Trial.of(resolve_device(device), compile), typer.echo)
