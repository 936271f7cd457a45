import importlib.util
import os
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from spacy_ssprpn.training.loop import Schedule
from spacy_ssprpn.unsupervised.fitting.batches import even_batches
from spacy_ssprpn.unsupervised.fitting.replay import fit_rows
from spacy_ssprpn.unsupervised.fitting.streams import giving_way, side_by_side
from spacy_ssprpn.unsupervised.sections import Training
from spacy_ssprpn.unsupervised.teachers import (
    BoundaryTeacher,
    PcfgTeacher,
    PrpnTeacher,
    TeacherContext,
)
from spacy_ssprpn.unsupervised.text.corpus import TextSettings, write_text

CPU = torch.device("cpu")
ONE_EPOCH = Training(epochs=1, rate=0.01)


def test_each_task_keeps_its_own_random_numbers():
    def draw(seed):
        torch.manual_seed(seed)
        drawn = []
        for _ in range(50):
            with giving_way():
                pass
            drawn.append(torch.rand(()).item())
        return drawn

    tasks = [partial(draw, seed) for seed in range(4)]
    assert side_by_side(tasks, CPU, 3) == [task() for task in tasks]


def test_an_error_ends_the_other_tasks():
    def endless():
        while True:
            with giving_way():
                pass

    with pytest.raises(ZeroDivisionError):
        side_by_side([endless, lambda: 1 / 0, endless], CPU, 2)


def fitted(device, seed):
    torch.manual_seed(seed)
    layer, inputs = torch.nn.Linear(4, 1).to(device), torch.randn(200, 4).to(device)
    lengths = np.arange(200) % 3 + 1
    fit_rows(
        layer,
        lambda epoch: even_batches(lengths, 8, (seed, epoch)),
        lambda length, numbers: (layer(inputs[numbers]) - length).square().mean(),
        Schedule(3, 0.02, bfloat16=False),
        None,
        "test",
    )
    return layer.weight.detach().cpu()


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.device_count(), reason="no GPU")
def test_replayed_steps_side_by_side_equal_those_of_a_cpu():
    gpu = torch.device("cuda:0")
    found = side_by_side([partial(fitted, gpu, seed) for seed in range(3)], gpu, 3)
    torch.testing.assert_close(found, [fitted(CPU, seed) for seed in range(3)], atol=1e-3, rtol=0)


class Operators(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        self.calls.append((str(operator), [a.shape for a in args if torch.is_tensor(a)]))
        return operator(*args, **kwargs or {})


@pytest.mark.parametrize(
    ("module", "teacher"),
    [
        ("boundary", BoundaryTeacher(epochs=1)),
        ("pcfg.teacher", PcfgTeacher(nonterminals=4, width=8, spelling=True, run_share=0.5)),
        (
            "prpn.teacher",
            PrpnTeacher(
                training=ONE_EPOCH, width=8, batch_norm=True, language_model={"candidates": 0}
            ),
        ),
    ],
)
def test_a_teacher_s_step_can_be_recorded(monkeypatch, tmp_path, toy_language, module, teacher):
    """Batches of one shape run the same operators, and none of them passes a value by the host."""
    steps = []

    def watch(network, batches, loss, *rest):
        chosen = next(rows for rows in batches(0) if rows.length == 5)
        for numbers in (chosen.numbers[:2], chosen.numbers[2:4]):
            on_device = torch.from_numpy(numbers)
            network.zero_grad()
            with Operators() as seen:
                loss(chosen.length, on_device).backward()
            steps.append(seen.calls)

    monkeypatch.setattr(f"spacy_ssprpn.unsupervised.teachers.{module}.fit_rows", watch)
    text = write_text(tmp_path, (s.words for s in toy_language), TextSettings(min_words=1))
    teacher.train(TeacherContext(module, text, tmp_path, 0, CPU))
    assert steps[0] == steps[1] != []
    waits = re.compile("local_scalar|nonzero|unique|masked_select|cumprod|lift_fresh")
    assert not [name for name, _ in steps[0] if waits.search(name)]


_COMPARE_KERNELS = """
import torch
from spacy_ssprpn.unsupervised.teachers.prpn import reading

torch.manual_seed(0)
layer = reading.ReadingLayer(6, 10, slots=3, dropout=0.3)
for weight in layer.parameters():
    torch.nn.init.normal_(weight, std=0.5)
inputs = [torch.rand(shape, requires_grad=True) for shape in [(6, 2, 6), (2, 6, 6)]]
upstream, results = torch.randn(6, 2, 10), []
for fused in (False, True):
    reading._can_fuse = lambda values: fused
    torch.manual_seed(1)
    states = layer(*inputs)
    results.append([states, *torch.autograd.grad(states, [*inputs, *layer.parameters()], upstream)])
assert not reading._unbuildable
torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
"""


@pytest.mark.skipif(importlib.util.find_spec("triton") is None, reason="Triton is not installed")
def test_the_fused_kernels_equal_the_recurrence_in_triton_s_interpreter():
    environment = os.environ | {"TRITON_INTERPRET": "1"}
    subprocess.run([sys.executable, "-c", _COMPARE_KERNELS], env=environment, check=True)
