"""Teachers that learn no trees are found without gold, and the benchmark finds them with it."""

import pytest
import torch

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.unsupervised.records import write_records
from spacy_ssprpn.unsupervised.sections import Training
from spacy_ssprpn.unsupervised.teachers import PrpnTeacher, TeacherContext
from spacy_ssprpn.unsupervised.teachers.prpn import teacher as prpn
from spacy_ssprpn.unsupervised.text.corpus import TextSettings, write_text
from spacy_ssprpn.unsupervised.vote.election import Election, VoteSettings


@pytest.fixture
def train(tmp_path, toy_language, monkeypatch):
    """Trains a PRPN whose first `flat` networks start with equal distances, and stay so."""
    text = write_text(tmp_path, (s.words for s in toy_language[:20]), TextSettings(min_words=1))
    monkeypatch.setattr(prpn, "_STEPS_TO_JUDGE", 1)
    real = prpn.Prpn

    def run(flat, retries):
        scales = iter([0.0] * flat + [100.0])

        def build(*arguments):
            network = real(*arguments)
            network.distances.latent.weight.data *= next(scales)
            return network

        monkeypatch.setattr(prpn, "Prpn", build)
        teacher = PrpnTeacher(training=Training(epochs=2, rate=1e-6), width=8, retries=retries)
        return teacher.train_network(TeacherContext("one", text, tmp_path, 0, torch.device("cpu")))

    return run


def test_a_flat_teacher_is_trained_anew_and_later_found_again(train, capsys):
    network = train(flat=2, retries=3)
    said = capsys.readouterr().err
    assert said.count("one failed: its distances are flat") == 2 and said.count("epoch 2/2") == 1
    torch.testing.assert_close(train(flat=1, retries=3).state_dict(), network.state_dict())
    assert "failed" not in capsys.readouterr().err


def test_a_teacher_that_stays_flat_is_named(train, capsys):
    train(flat=2, retries=1)
    assert "no retries left" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["spans", "trees"])
def test_a_teacher_that_disagrees_is_left_out_of_either_vote(tmp_path, capsys, method):
    text = write_text(tmp_path, [list("abcd")], TextSettings(min_words=1))
    trees = {"odd": [[0, 2], [0, 3]], "one": [[1, 4], [2, 4]], "two": [[1, 4], [2, 4]]}
    for name, tree in trees.items():
        write_records(tmp_path / name, [tree])
    settings = VoteSettings(method=method, threshold=1.0)
    (kept,) = Election(text, {name: tmp_path / name for name in trees}, settings).silver()
    assert {(1, 4), (2, 4)} <= set(kept.tree.chains())
    assert capsys.readouterr().err.startswith("odd is left out of the vote")


@pytest.mark.parametrize("fails", [False, True])
def test_the_benchmark_fails_for_teachers_at_chance(smoke, tmp_path, fails):
    phrases = "(0, k + 1)" if fails else "(k, len(line))"
    (tmp_path / "kinds.py").write_text(
        "import spacy\n"
        "from spacy_ssprpn.unsupervised.teachers import Teacher\n"
        "class Comb(Teacher):\n"
        "    def train(self, context):\n"
        f"        return lambda ls: [[{phrases} for k in range(len(line))] for line in ls]\n"
        "spacy.registry.misc.register('comb.v1', func=lambda: Comb())\n"
    )
    settings = ["teachers.prpn.copies=0", "teachers.pcfg.copies=0"]
    settings += ['teachers.boundary.kind={"@misc": "comb.v1"}', f"run.code={tmp_path / 'kinds.py'}"]
    if fails:
        with pytest.raises(SettingError, match="boundary-1: less than 10 points above random"):
            smoke(tmp_path)("benchmark-teachers", settings=settings)
    else:
        assert "boundary-1: " in smoke(tmp_path)("benchmark-teachers", settings=settings)
