"""CUDA is mocked here: these tests check what is asked of it, and when."""

import contextvars
import pickle
import subprocess
import sys

import pytest
import spacy
import torch
from thinc.backends import context_ops

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.components import devices, weights
from spacy_ssprpn.pipeline.loading import load_pipeline
from spacy_ssprpn.pipeline.parser.model import Parser


@pytest.fixture
def gpu(monkeypatch):
    """Pretends that there is one, and lists the devices that parsers are sent to."""
    moves = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(Parser, "to", lambda self, device: moves.append(device.type) or self)
    monkeypatch.setattr(devices, "_DEFAULT_BACKEND", context_ops.get())
    return moves


def parser_pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("ss_prpn_parser", config=config)
    return nlp


@pytest.mark.parametrize("name", ["ss_prpn_parser", "role_labeller", "adut_srl"])
def test_adding_saving_and_loading_do_not_start_cuda(name, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: pytest.fail("CUDA was started"))
    nlp = spacy.blank("en")
    nlp.add_pipe(name)
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).pipe_names == [name]


def test_auto_takes_the_gpu_unless_the_cpu_is_required(gpu):
    parser_pipeline()("Dogs bark.")
    assert gpu[-1] == "cuda"

    def with_cpu_required():
        spacy.require_cpu()
        parser_pipeline()("Dogs bark.")

    contextvars.copy_context().run(with_cpu_required)
    assert gpu[-1] == "cpu"


def test_a_worker_forked_after_gpu_use_goes_back_to_the_cpu(gpu, monkeypatch):
    nlp = parser_pipeline()
    before, on_gpu = nlp("Dogs bark.")._.trees, nlp.get_pipe("ss_prpn_parser").network
    for module in (devices, weights):
        monkeypatch.setattr(module, "cuda_lost_in_fork", lambda: True)
    with pytest.warns(UserWarning, match="forked worker has no GPU"):
        assert nlp("Dogs bark.")._.trees == before
    assert gpu[-1] == "cpu" and nlp.get_pipe("ss_prpn_parser").network is not on_gpu


def test_a_forked_worker_that_must_use_the_gpu_says_what_to_do(gpu, monkeypatch):
    monkeypatch.setattr(devices, "cuda_lost_in_fork", lambda: True)
    with pytest.raises(SettingError, match="spawn"):
        parser_pipeline(device="cuda")("Dogs bark.")


@pytest.mark.parametrize(
    ("first", "device"),
    [
        ("vocab = spacy.vocab.Vocab()", "cuda"),
        ("t = threading.Thread(target=spacy.blank, args=['en']); t.start(); t.join()", "cuda"),
        ("spacy.require_cpu()", "cpu"),
    ],
)
def test_only_require_cpu_keeps_auto_from_the_gpu(first, device):
    program = (
        f"import spacy, threading, torch; {first}; spacy.blank('en');"
        "torch.cuda.is_available = lambda: True;"
        f"from {devices.__name__} import working_device; print(working_device('auto'))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == device


def test_running_out_of_memory_is_not_called_corruption(gpu, monkeypatch):
    def move(self, device):
        if device.type == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return self

    monkeypatch.setattr(Parser, "to", move)
    with pytest.raises(torch.OutOfMemoryError):
        parser_pipeline()("Dogs bark.")


def test_a_pipeline_saved_for_cuda_opens_on_the_cpu(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "device_count", lambda: 1)
        parser_pipeline(device="cuda").to_disk(tmp_path)
    assert load_pipeline(tmp_path, "cpu")("Dogs bark.")._.trees


def test_a_pickled_pipeline_works_in_a_fresh_process():
    nlp = parser_pipeline(benepar_extensions=True)
    nlp.add_pipe("adut_srl")
    doc = nlp("Dogs bark.")
    program = (
        "import pickle, sys; doc = pickle.load(sys.stdin.buffer)('Dogs bark.');"
        "print(doc[:]._.parse_string, doc._.frames[0])"
    )
    worker = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps(nlp), capture_output=True
    )
    assert worker.stdout.decode().strip() == f"{doc[:]._.parse_string} {doc._.frames[0]}"
