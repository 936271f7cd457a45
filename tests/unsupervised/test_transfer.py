"""A parser that was trained on other trees teaches `learn`, unless it starts from scratch."""

import json

import pytest
import spacy

from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.models.bundled import ENGLISH
from spacy_ssprpn.unsupervised.run.config import RunConfig
from spacy_ssprpn.unsupervised.vote.methods import vote_by_majority


def test_the_default_preset_uses_transfer_only_when_pretrained(presets, tmp_path):
    def teachers(**overrides):
        overrides["run.folder"] = str(tmp_path)
        return set(RunConfig("vote", presets / "two-cores.cfg", overrides).settings.teachers)

    pretrained = {"run.pretrained": True}
    assert teachers() == {"word_pcfg", "class_pcfg", "boundary"}
    assert teachers(**pretrained) == {"transfer", "boundary"}
    joined = {"pretrained.transfer.replaces": ["class_pcfg"], "teachers.word_pcfg.copies": 1}
    assert teachers(**pretrained, **joined) == {"transfer", "word_pcfg", "boundary"}
    with pytest.raises(SettingError, match="replaces word_pcfg"):
        teachers(**pretrained, **{"teachers.word_pcfg.copies": 1})


def test_a_majority_keeps_flat_phrases():
    ballot = [frozenset({(0, 3), (0, 2)}), frozenset({(0, 3), (1, 3)}), frozenset({(2, 4)})]
    assert vote_by_majority(ballot, [1, 1, 1]).extents == {(0, 3)}
    assert vote_by_majority(ballot, [3, 1, 1]).extents == ballot[0]


def test_the_student_learns_the_teacher_s_flat_phrases(smoke, presets, tmp_path):
    own = RunConfig("vote", presets / "smoke.cfg", {"run.folder": str(tmp_path)}).settings.teachers
    config = tmp_path / "own.cfg"
    config.write_text(
        f'[run]\nextends = "{(presets / "smoke.cfg").as_posix()}"\n[pretrained]\n'
        f'[pretrained.transfer]\nweights = "{ENGLISH.as_posix()}"\n'
        f"replaces = {json.dumps(list(own))}\n"
        '[pretrained.vote]\nmethod = "majority"\n'
        '[pretrained.student]\ntraining = {"epochs": 12, "rate": 0.01}\n'
        '[pretrained.student.encoder]\n@architectures = "spacy_ssprpn.LstmEncoder.v1"\n'
        "embedding_width = 16\nwidth = 32\ndepth = 1\n"
    )
    run = smoke(tmp_path / "run", config)
    run("learn", "-o", tmp_path / "model")
    assert [name.split("-")[0] for name in run.trees()] == ["transfer"]
    doc = spacy.load(tmp_path / "model")("the old cat saw a dog .")
    phrases = [(each.text, each.label_) for each in doc._.constituents]
    assert phrases[2:] == [("the old cat", "X"), ("saw a dog", "X"), ("a dog", "X")]
    run.config = run.folder
    run("choose-trees", "-o", tmp_path / "my.mrg", "--count", 3)
    assert len(list(read_trees(tmp_path / "my.mrg"))) == 3
