import subprocess
import sys

import pytest
import torch

from spacy_ssprpn.unsupervised.parallel import worker_devices
from spacy_ssprpn.unsupervised.settings import RunSettings


def test_workers_give_the_trees_of_one_process(smoke, taught, tmp_path):
    run = smoke(tmp_path)
    run("train-teachers", settings=["run.workers=2"])
    assert run.trees() == taught.trees()


@pytest.mark.parametrize(
    ("device", "workers", "gpus"),
    [("auto", 0, [0, 1] * 16), ("cuda", 3, [0, 1, 0]), ("cuda:1", 2, [1, 1])],
)
def test_workers_share_out_the_gpus(monkeypatch, device, workers, gpus):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    run = RunSettings(folder="unused", device=device, workers=workers)
    assert worker_devices(run) == [f"cuda:{gpu}" for gpu in gpus]


def test_ray_gives_the_trees_of_one_process(smoke, taught, tmp_path, ray_address):
    run = smoke(tmp_path)
    arguments = run.arguments("train-teachers", settings=[f"run.ray={ray_address}"])
    command = [sys.executable, "-m", "spacy_ssprpn", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "Connected to Ray cluster" in result.stderr
    assert run.trees() == taught.trees()
