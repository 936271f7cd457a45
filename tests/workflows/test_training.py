import json
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from typer.testing import CliRunner

from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.cli import build_app
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.workflows.evaluation import evaluate_pipeline

CONFIGS = Path(__file__).parents[2] / "configs"
SCORES = {"parser": "labelled bracket F1 (EVALB)", "labeller": "role F1, end to end"}


def run(*arguments):
    return CliRunner().invoke(build_app(), [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def corpus(toy_treebank, tmp_path):
    write_corpus(tmp_path / "toy.spacy", [toy_treebank[:2], toy_treebank[2:]])
    return tmp_path / "toy.spacy"


def small(kind, corpus):
    component = {"parser": "ss_prpn_parser", "labeller": "role_labeller"}[kind]
    encoder = {"width": 32, "depth": 1, "min_count": 1, "dropout": 0.0, "word_dropout": 0.0}
    return {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        "schedule.epochs": 60,
        "schedule.rate": 0.01,
        f"initialize.components.{component}.width": 32,
        **{f"components.{component}.encoder.{key}": value for key, value in encoder.items()},
        **({"paths.frame_files": ""} if kind == "labeller" else {}),
    }


@pytest.mark.parametrize("kind", SCORES)
def test_train_then_evaluate(kind, corpus, tmp_path):
    overrides = [f"--{key}={json.dumps(value)}" for key, value in small(kind, corpus).items()]
    run("train", CONFIGS / f"{kind}.cfg", "-o", tmp_path / "model", *overrides)
    run("evaluate", corpus, "--model", tmp_path / "model", "--output", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())[SCORES[kind]] == 100


@pytest.mark.parametrize("kind", SCORES)
def test_spacy_train(kind, corpus, tmp_path, toy_treebank):
    overrides = {"training.eval_frequency": 59, "training.optimizer.learn_rate.warmup_steps": 5}
    spacy_train(CONFIGS / f"{kind}.cfg", tmp_path, overrides=small(kind, corpus) | overrides)
    scores = evaluate_pipeline(spacy.load(tmp_path / "model-best"), [toy_treebank])
    assert scores[SCORES[kind]] == 100


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(InputError, match="absent.spacy"):
        run("train", CONFIGS / "parser.cfg", "-o", tmp_path, "--paths.train", "absent.spacy")


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.name)
def test_every_config_builds_its_pipeline(path):
    config = spacy.util.load_config(path)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    assert nlp.pipe_names == config["nlp"]["pipeline"]
