"""What the measurements share: pipelines, a timer, and a new process for each."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import spacy
import torch
from spacy.language import Language

from spacy_ssprpn.pipeline.layers.products import product_kind

ROUNDS = 2
PARSER, BOTH, UNTRANSFORMED = "parser", "both components", "both components, no transformations"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# For oneDNN, for MKL, and for torch's own operators.
HELD_TO_AVX2 = ONE_THREAD | {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}

_PIPELINES: dict[str, dict[str, dict[str, Any]]] = {
    PARSER: {"ss_prpn_parser": {}},
    BOTH: {"ss_prpn_parser": {}, "adut_srl": {}},
    UNTRANSFORMED: {"ss_prpn_parser": {}, "adut_srl": {"transformations": []}},
}


def can_hold_to_avx2() -> bool:
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def describe_kernels() -> str:
    kind = product_kind()
    products = f"int8 products with {kind.name}" if kind else "float32 products"
    return f"{torch.backends.cpu.get_cpu_capability()}, {products}"


def pipeline(name: str) -> Language:
    nlp = spacy.blank("en")
    for factory, config in _PIPELINES[name].items():
        nlp.add_pipe(factory, config=config | {"device": "cpu"})
    return nlp


def fastest(
    jobs: Mapping[Any, Callable[[], object]],
    clock: Callable[[], float] = time.process_time,
    rounds: int = ROUNDS,
) -> dict[Any, float]:
    """Seconds for each job, the best of several rounds in which the jobs take turns."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            began = clock()
            job()
            best[name] = min(best[name], clock() - began)
    return best


def python(code: str, variables: Mapping[str, str] = ONE_THREAD) -> None:
    """Thread counts and instruction sets are read once, when a process starts."""
    inherited = {name: value for name, value in os.environ.items() if name not in ONE_THREAD}
    subprocess.run([sys.executable, "-c", code], env={**inherited, **variables}, check=True)


def print_in_new_process(
    probe: Callable[..., Any], *arguments: Any, variables: Mapping[str, str] = ONE_THREAD
) -> None:
    """Prints the lines that `probe` yields. Its arguments are JSON values."""
    call = f"{probe.__name__}(*json.loads({json.dumps(arguments)!r}))"
    imports = f"import json; from {probe.__module__} import {probe.__name__}"
    python(f"{imports}\nfor line in {call}: print(line, flush=True)", variables)
