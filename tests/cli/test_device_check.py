import pytest
import torch
from typer.testing import CliRunner

from spacy_ssprpn.cli import build_app
from spacy_ssprpn.cli.device_check import report
from spacy_ssprpn.cli.device_check.trial import CPU, Difference, Trial
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.layers.device import has_fast_bfloat16, is_accelerator, resolve_device
from spacy_ssprpn.training.sources import bundled_sentences
from spacy_ssprpn.unsupervised.teachers.prpn import reading


@pytest.fixture(scope="module")
def trial():
    return Trial(CPU, [words for words in bundled_sentences() if len(words) == 8][:12], epochs=1)


def test_the_cpu_passes_and_everything_is_timed(trial):
    lines = []
    report.check_device(trial, lines.append)
    timed = {line.split(",")[0] for line in lines if "words/s" in line}
    teachers = {f"{kind} teacher" for kind in ("boundary", "PCFG", "PRPN")}
    assert timed == {"inference", "training", *teachers}


@pytest.mark.parametrize("part", ["inference", "training"])
def test_a_fault_on_the_gpus_path_is_found(trial, monkeypatch, part):
    run = TransformerEncoder.run
    monkeypatch.setattr(
        TransformerEncoder, "run", lambda *given: run(*given).roll(int(is_accelerator(CPU)), dims=1)
    )
    findings = report.PARTS[part](trial)
    assert not (next(findings).passes and next(findings).passes)


@pytest.mark.parametrize("error", [0.0, 0.01])
def test_a_fault_in_prpn_s_fast_steps_is_found(monkeypatch, error):
    def compiled(*arguments):
        return reading._recur(reading._cell, *arguments) * (1 + error)

    monkeypatch.setattr(reading, "_compiled", compiled)
    (difference,) = report.PARTS["PRPN"](Trial(CPU, [], compile=True))
    assert difference.passes == (not error)


def test_a_failing_part_does_not_stop_the_others(trial, monkeypatch):
    def lacking(trial):
        raise NotImplementedError("aten::cummax")

    parts = {
        "one": lacking,
        "two": lambda _: [Difference("values", float("nan"), 1)],
        "three": lambda _: ["fast"],
    }
    monkeypatch.setattr(report, "PARTS", parts)
    lines = []
    with pytest.raises(SettingError, match="cpu failed: one, two[.]"):
        report.check_device(trial, lines.append)
    assert "aten::cummax" in lines[1] and "FAILED" in lines[2] and lines[3] == "fast"


@pytest.mark.parametrize("device", ["cuda:99", "mps"])
def test_an_absent_gpu_is_refused(device, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(SettingError, match=f'device is "{device}"'):
        CliRunner().invoke(build_app(), f"check-device --device {device}", catch_exceptions=False)


def test_apples_gpu_is_taken_only_by_name(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    device = resolve_device("mps")
    assert is_accelerator(device) and not has_fast_bfloat16(device)
    assert resolve_device("auto").type != "mps"
