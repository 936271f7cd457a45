"""A training run that an earlier release began."""

import shutil
from pathlib import Path

import spacy

from spacy_ssprpn import write_corpus
from spacy_ssprpn.training.recipe import train_pipeline
from spacy_ssprpn.training.reporting import model_score

RUN = Path(__file__).parent / "unfinished-2"


def test_a_labeller_with_the_recurrent_scorer_finishes_its_run(tmp_path, toy_treebank, capsys):
    write_corpus(tmp_path / "toy.spacy", [toy_treebank])
    model = shutil.copytree(RUN / "model", tmp_path / "model")
    train_pipeline(RUN / "labeller.cfg", model, {"paths.train": str(tmp_path / "toy.spacy")})
    assert "resuming after 140 epochs" in capsys.readouterr().err
    assert model_score(spacy.load(model).get_pipe("role_labeller").network, toy_treebank) == 100
