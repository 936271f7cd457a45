"""Starts the processes in which things are measured, each on one thread."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from spacy_ssprpn.pipeline.layers.products import product_kind

TIMER = str(Path(__file__).with_name("timer.py"))
# Thread counts and instruction sets are read once, when a process starts.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# For oneDNN, for MKL, and for torch's own operators.
HELD_TO_AVX2 = ONE_THREAD | {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}


def can_hold_to_avx2() -> bool:
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def describe_kernels() -> str:
    kind = product_kind()
    products = f"int8 products with {kind.name}" if kind else "float32 products"
    return f"{torch.backends.cpu.get_cpu_capability()}, {products}"


def instruction_sets() -> dict[str, dict[str, str]]:
    """Return the environment for each instruction set that this processor can be measured with."""
    held = {"held to AVX2": HELD_TO_AVX2} if can_hold_to_avx2() else {}
    return {describe_kernels(): ONE_THREAD} | held


def start(command: list[str], variables: Mapping[str, str] = ONE_THREAD) -> subprocess.Popen[str]:
    """Start a command with pipes, away from the clone, so that it runs its installed release."""
    pipe, folder = subprocess.PIPE, tempfile.gettempdir()
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, cwd=folder, env={**os.environ, **variables}, text=True
    )


def print_in_new_process(
    probe: Callable[..., Any], *arguments: Any, variables: Mapping[str, str] = ONE_THREAD
) -> None:
    """Print the lines that `probe` yields. Its arguments are JSON values."""
    call = f"{probe.__name__}(*json.loads({json.dumps(arguments)!r}))"
    imports = f"import json; from {probe.__module__} import {probe.__name__}"
    code = f"{imports}\nfor line in {call}: print(line, flush=True)"
    subprocess.run([sys.executable, "-c", code], env={**os.environ, **variables}, check=True)
