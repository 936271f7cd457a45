"""What only a real GPU can show. `pytest -m cuda` runs these alone."""

import json
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
import torch

import spacy_ssprpn
from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.cli.device_check import pipeline, teachers
from spacy_ssprpn.cli.device_check.trial import Trial
from spacy_ssprpn.cli.runs.annotation import Analysing, Writing
from spacy_ssprpn.cli.runs.corpus_runs import CorpusRun
from spacy_ssprpn.pipeline.components.examples import make_example
from spacy_ssprpn.pipeline.inputs.sources import Inputs
from spacy_ssprpn.training.evaluation import evaluate_pipeline
from spacy_ssprpn.training.finetuning.run import fine_tune
from spacy_ssprpn.training.loop import Schedule
from spacy_ssprpn.training.recipe import train_pipeline
from spacy_ssprpn.training.sources import cycled
from spacy_ssprpn.training.supervised import train_models

pytestmark = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.device_count(), reason="no GPU")]

CUDA = torch.device("cuda")
TEXTS = ["The dog chased the cat.", "", "Stop", "She said that Bob gave the book to Ann. " * 40]


def analyses(docs):
    return [([*map(str, doc._.trees)], [*map(str, doc._.frames)]) for doc in docs]


@pytest.fixture(scope="module")
def on_cpu():
    return analyses(spacy_ssprpn.load(device="cpu").pipe(TEXTS))


def test_auto_runs_on_the_gpu_and_saves_weights_for_the_cpu(on_cpu, tmp_path):
    nlp = spacy_ssprpn.load()
    assert analyses(nlp.pipe(TEXTS)) == analyses(map(nlp, TEXTS)) == on_cpu
    assert nlp.get_pipe("ss_prpn_parser").network.encoder.device.type == "cuda"
    nlp.to_disk(tmp_path)
    settings = {f"components.{name}.device": "cpu" for name in nlp.pipe_names}
    assert analyses(spacy.load(tmp_path, config=settings).pipe(TEXTS)) == on_cpu


def test_workers_forked_after_gpu_use_give_the_cpus_results(on_cpu):
    nlp = spacy_ssprpn.load()
    nlp("Start CUDA.")
    assert analyses(nlp.pipe(TEXTS, n_process=2, batch_size=1)) == on_cpu


def test_a_sentence_of_several_windows_gets_a_whole_tree():
    nlp = spacy_ssprpn.load(device="cuda")
    words = ("dogs chase cats and " * 120).split()
    doc = nlp(spacy_ssprpn.make_doc(nlp.vocab, [spacy_ssprpn.Sentence(tuple(words))]))
    assert doc._.trees[0].leaves() == words and len(doc._.frames) > 60


@pytest.mark.parametrize("kind", ["parser", "labeller"])
def test_a_recurrent_model_learns_a_treebank(kind, toy_treebank, tmp_path):
    write_corpus(tmp_path / "toy.spacy", [toy_treebank])
    name = {"parser": "ss_prpn_parser", "labeller": "role_labeller"}[kind]
    encoder = {"width": 32, "depth": 1, "min_count": 1, "dropout": 0.0, "word_dropout": 0.0}
    overrides = {f"components.{name}.encoder.{key}": value for key, value in encoder.items()}
    overrides |= {"paths.train": str(tmp_path / "toy.spacy"), "paths.dev": ""}
    overrides |= {"schedule.epochs": 80, "schedule.rate": 0.01, f"components.{name}.device": "cuda"}
    overrides |= {"paths.frame_files": ""} if kind == "labeller" else {}
    train_pipeline(Path(__file__).parents[1] / f"configs/{kind}.cfg", tmp_path / "model", overrides)
    scores = evaluate_pipeline(spacy.load(tmp_path / "model"), [toy_treebank])
    score = {"parser": "labelled bracket F1 (EVALB)", "labeller": "role F1, end to end"}[kind]
    assert scores[score] == 100, json.dumps(scores)


def test_spacys_own_update_lowers_the_loss(toy_treebank):
    nlp = spacy.blank("en")
    nlp.add_pipe("ss_prpn_parser", config={"device": "cuda"})
    examples = [make_example(nlp, sentence) for sentence in toy_treebank]
    optimiser = nlp.initialize(lambda: examples)
    losses = [nlp.update(examples, sgd=optimiser)["ss_prpn_parser"] for _ in range(20)]
    assert losses[-1] < losses[0] / 2


def test_fine_tuning_learns_a_new_tag(toy_treebank, tmp_path):
    first = toy_treebank[0]
    corrected = replace(first, tree=replace(first.tree, tags=("NAME", *first.tree.tags[1:])))
    write_corpus(tmp_path / "corrected.spacy", [[corrected]])
    fine_tune(tmp_path / "corrected.spacy", tmp_path / "model", print, device="cuda")
    tree = spacy.load(tmp_path / "model")("Ann fed the old cat.")._.trees[0]
    assert tree.pos()[0] == ("Ann", "NAME")


def test_more_training_steps_bring_no_more_waits(toy_treebank):
    models, waits = pipeline.new_models(toy_treebank, CUDA), []
    for epochs in (1, 2, 8):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                train_models(models, [cycled(toy_treebank)], Schedule(epochs), 100)
            finally:
                torch.cuda.set_sync_debug_mode("default")
        waits.append(sum("called a synchronizing" in str(each.message) for each in caught))
    assert 0 < waits[1] == waits[2]


def test_prpn_gives_the_plain_versions_values():
    (difference,) = teachers.check_prpn(Trial(CUDA, []))
    assert difference.passes


def test_annotate_shares_the_gpu_between_processes(tmp_path):
    torch.cuda.init()
    source, spawned = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_text("\n\n".join(TEXTS))
    CorpusRun(Inputs([source]), Analysing(device="cuda"), Writing("readable"), 2).to_output(spawned)
    command = [sys.executable, "-m", "spacy_ssprpn", "annotate", source, "--device", "cuda"]
    assert subprocess.check_output([*command, "--processes", "2"]) == spawned.read_bytes()
    assert "chase.01" in spawned.read_text()
