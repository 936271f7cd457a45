import shutil
from pathlib import Path

import pytest
import torch

from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.pipeline.layers.basic import Dropout
from spacy_ssprpn.training import loop
from spacy_ssprpn.training.loop import Schedule, fit

STORED = Path(__file__).parents[1] / "stored"


def train(checkpoint, stop_after=None, run="one"):
    torch.manual_seed(0)
    module = torch.nn.Sequential(Dropout(0.5), torch.nn.Linear(8, 1))
    data, seen = list(torch.randn(4, 3, 8)), []

    def loss(batch):
        if len(seen) == stop_after:
            raise KeyboardInterrupt
        seen.append(batch)
        return module(batch).square().mean()

    fit(module, lambda epoch: data, loss, Schedule(3, 0.1, bfloat16=False), checkpoint, run)
    return module[1].weight, len(seen)


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "checkpoint", stop_after=6)
    resumed, steps = train(tmp_path / "checkpoint")
    assert steps == 6
    assert resumed.equal(train(None)[0])


def test_foreign_and_damaged_checkpoints_are_refused(tmp_path):
    train(tmp_path / "checkpoint")
    with pytest.raises(ModelError, match="other settings"):
        train(tmp_path / "checkpoint", run="two")
    (tmp_path / "checkpoint").write_bytes(b"half a file")
    with pytest.raises(ModelError, match="checkpoint is corrupt"):
        train(tmp_path / "checkpoint")


@pytest.mark.parametrize("name", ["checkpoint-1", "checkpoint-2", "checkpoint-3"])
def test_a_checkpoint_that_a_release_wrote_resumes(tmp_path, name):
    """Each was written by `train` above, stopped after six steps."""
    shutil.copy(STORED / f"{name}.safetensors", tmp_path / "checkpoint")
    resumed, steps = train(tmp_path / "checkpoint")
    assert steps == 6
    torch.testing.assert_close(resumed, train(None)[0])
