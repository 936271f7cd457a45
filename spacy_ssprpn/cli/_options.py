"""Options that mean the same in every command."""

from typing import Annotated

import typer

# Commands pass it to `files.check_output`.
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace an earlier result. Inputs are never replaced.")
]
