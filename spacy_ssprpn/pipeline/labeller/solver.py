"""Runs OR-Tools' CP-SAT solver in a process of its own.

OR-Tools and some builds of torch, such as conda-forge's, each bring a protobuf library, and a
process that has loaded both crashes on the first solve.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from functools import cache
from typing import NamedTuple

from ...errors import SsprpnError

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Program(NamedTuple):
    """Describes an integer program: choose the items with the largest total gain.

    It allows one item of each `exclusive` group, and an item of `requires` only with one it lists.
    """

    gains: list[int]
    exclusive: list[list[int]]
    requires: list[tuple[int, list[int]]]


def solve(program: Program) -> list[int]:
    return _worker_of(os.getpid()).solve(program)


class _Worker:
    """Holds the solver's process, which starts on first use and ends when its input closes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        atexit.register(self._stop)

    def solve(self, program: Program) -> list[int]:
        with self._lock:
            try:
                return self._ask(program)
            except BaseException:
                # Otherwise the next caller would get this one's answer.
                self._stop()
                raise

    def _ask(self, program: Program) -> list[int]:
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _SERVE, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        assert self._process.stdin and self._process.stdout
        try:
            print(json.dumps(program), file=self._process.stdin, flush=True)
            return list(json.loads(self._process.stdout.readline()))
        except (OSError, ValueError) as error:
            raise SsprpnError("The CP-SAT process stopped. Check that ortools imports.") from error

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None and process.poll() is None:
            process.kill()
            process.communicate()


@cache
def _worker_of(process_id: int) -> _Worker:
    """Return one worker for each process, since a forked one must not share its parent's pipes."""
    return _Worker()


def serve() -> None:
    """Run the solver's process: read programs as JSON lines, and print each solution."""
    for line in sys.stdin:
        print(json.dumps(_solve_here(Program(*json.loads(line)))), flush=True)


def _solve_here(program: Program) -> list[int]:
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    picks = [model.new_bool_var("") for _ in program.gains]
    for group in program.exclusive:
        model.add_at_most_one(picks[item] for item in group)
    for item, licences in program.requires:
        model.add_bool_or([*(picks[licence] for licence in licences), ~picks[item]])
    model.maximize(cp_model.LinearExpr.weighted_sum(picks, program.gains))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # deterministic, and faster at this size
    solver.parameters.cp_model_presolve = False
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.solve(model)  # choosing nothing is always feasible
    return [item for item, pick in enumerate(picks) if solver.boolean_value(pick)]
