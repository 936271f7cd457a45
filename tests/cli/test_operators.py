"""The waits that are worked out on the CPU are those that CUDA reports."""

import pytest
import torch

from spacy_ssprpn.cli.device_check.operators import counting

NO_GPU = pytest.mark.skipif(not torch.cuda.device_count(), reason="no GPU")
CASES = {
    "arithmetic": (0, lambda x: (x * 2).sum().backward()),
    "host only": (0, lambda x: (torch.ones(3).nonzero().tolist(), torch.ones(1).item())),
    "item": (1, lambda x: x.sum().item()),
    "condition": (1, lambda x: bool(x.sum() > 0)),
    "list": (1, lambda x: (x + 1).tolist()),
    "one copy, then the host": (1, lambda x: (x.detach() + 1).cpu().add(1).numpy()),
    "mask": (1, lambda x: x[x > 0]),
    "host indices": (1, lambda x: x[torch.tensor([0, 2])]),
    "device indices": (0, lambda x: x[torch.arange(2, device=x.device)]),
    "nonzero": (1, lambda x: x.nonzero()),
    "upload": (1, lambda x: torch.ones(3).to(x.device)),
    "upload of a list": (1, lambda x: torch.tensor([1, 2], device=x.device)),
    "upload, not blocking": (0, lambda x: torch.ones(3).to(x.device, non_blocking=True)),
    "made there": (1, lambda x: torch.ones(3, device=x.device).tolist()),
}


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=[pytest.mark.cuda, NO_GPU])])
@pytest.mark.parametrize("case", CASES)
def test_waits(case, device):
    waits, work = CASES[case]
    weight = torch.nn.Parameter(torch.ones(3, device=device))
    with counting(torch.device(device)) as tally:
        work(weight)
    assert tally.waits == waits


def test_calls_include_the_backward_pass():
    weight = torch.nn.Parameter(torch.ones(3))
    with counting(torch.device("cpu")) as tally:
        loss = weight.exp().sum()
        assert tally.calls == 2
        loss.backward()
    assert tally.calls > 4
