"""Runs the parts of the device check. A part that fails does not keep the others from running."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr

import torch

from ...errors import SettingError
from .pipeline import check_inference, check_training
from .teachers import check_prpn, check_teachers
from .trial import Difference, Finding, Trial

Part = Callable[[Trial], Iterator[Finding]]
PARTS: dict[str, Part] = {
    "inference": check_inference,
    "training": check_training,
    "teachers": check_teachers,
    "PRPN": check_prpn,
}


def check_device(trial: Trial, say: Callable[[str], None]) -> None:
    """Run the checks, pass each finding to `say`, and then raise an error if any failed."""
    began, is_cuda = time.perf_counter(), trial.device.type == "cuda"
    name = torch.cuda.get_device_name(trial.device) if is_cuda else trial.device.type
    say(f"{name}, torch {torch.__version__}, CPU threads: {torch.get_num_threads()}")
    # Training reports each epoch on standard error.
    with redirect_stderr(io.StringIO()):
        failed = [name for name, part in PARTS.items() if not _passes(name, part, trial, say)]
    say(f"checked in {time.perf_counter() - began:.0f} s")
    if failed:
        raise SettingError(f"{trial.device} failed: {', '.join(failed)}. Use another device there.")


def _passes(name: str, part: Part, trial: Trial, say: Callable[[str], None]) -> bool:
    passes = True
    try:
        for finding in part(trial):
            say(str(finding))
            passes &= not isinstance(finding, Difference) or finding.passes
    except (RuntimeError, TypeError) as error:
        # torch raises these when out of memory, or if the device lacks an operator or type.
        say(f"{name}: FAILED with {type(error).__name__}: {error}")
        return False
    return passes
