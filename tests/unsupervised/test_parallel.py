import subprocess
import sys

import pytest
import torch

from spacy_ssprpn.unsupervised.teachers.jobs import share_out


def test_workers_give_the_trees_of_one_process(smoke, taught, tmp_path):
    run = smoke(tmp_path)
    run("train-teachers", settings=["run.workers=2"])
    assert run.trees() == taught.trees()


@pytest.mark.parametrize(
    ("device", "workers", "loads"),
    [
        ("cuda", 0, [("ace", "cuda:0", 16), ("bd", "cuda:1", 16)]),
        ("cuda", 4, [("ace", "cuda:0", 2), ("bd", "cuda:1", 2)]),
        ("cuda", 1, [("abcde", "cuda:0", 1)]),
        ("cuda:1", 2, [("abcde", "cuda:1", 2)]),
    ],
)
def test_workers_share_out_the_gpus(monkeypatch, device, workers, loads):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert share_out("abcde", torch.device(device), workers) == (loads, len(loads))


def test_ray_gives_the_trees_of_one_process(smoke, taught, tmp_path, ray_address):
    run = smoke(tmp_path)
    arguments = run.arguments("train-teachers", settings=[f"run.ray={ray_address}"])
    command = [sys.executable, "-m", "spacy_ssprpn", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "Connected to Ray cluster" in result.stderr
    assert run.trees() == taught.trees()
