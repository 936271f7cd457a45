import subprocess
import sys

# Two spans tie for ARG0, so every call goes to the solver.
SOLVE_UNTIL_INTERRUPTED = """
import signal, threading
from spacy_ssprpn.pipeline.labeller import solver
from spacy_ssprpn.pipeline.labeller.ilp import decode_frame
from spacy_ssprpn.structures.frames import ScoredFrame

signal.signal(signal.SIGINT, signal.default_int_handler)
scored = ScoredFrame(1, "see.01", {(0, 1): {"ARG0": 0.9}, (2, 3): {"ARG0": 0.9}})
decode_frame(scored)
assert solver._worker_of.cache_info().currsize
try:
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    while True:
        decode_frame(scored)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_reaches_python_while_the_solver_is_in_use():
    command = [sys.executable, "-c", SOLVE_UNTIL_INTERRUPTED]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.stdout, result.returncode) == ("interrupted\n", 0), result.stderr
