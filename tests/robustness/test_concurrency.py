import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

FORK_AFTER_TORCH = """
import json, sys, spacy, torch

torch.set_num_threads(2)
torch.ones(600, 600).exp() @ torch.ones(600, 600)
nlp = spacy.blank("en")
nlp.add_pipe("ss_prpn_parser", config={"device": "cpu"})
nlp.add_pipe("adut_srl", config={"device": "cpu"})
texts = json.load(sys.stdin)
for processes in 1, 2:
    docs = nlp.pipe(texts, n_process=processes, batch_size=2)
    print(json.dumps([[*map(str, doc._.trees + doc._.frames)] for doc in docs]))
"""


@pytest.fixture(scope="module")
def one_by_one(nlp, texts, analysis):
    return [analysis(nlp(text)) for text in texts]


@pytest.mark.parametrize("batch_size", [3, 100])
def test_batches_equal_one_by_one(nlp, texts, analysis, one_by_one, batch_size):
    assert [analysis(doc) for doc in nlp.pipe(texts, batch_size=batch_size)] == one_by_one


def test_threads_can_share_a_pipeline_from_its_first_call(texts, analysis, one_by_one):
    nlp = spacy.blank("en")
    nlp.add_pipe("ss_prpn_parser", config={"device": "cpu"})
    nlp.add_pipe("adut_srl", config={"device": "cpu"})
    with ThreadPoolExecutor(4) as pool:
        assert [analysis(doc) for doc in pool.map(nlp, texts * 3)] == one_by_one * 3


def test_workers_agree_with_a_parent_that_has_run_torch(texts):
    result = subprocess.run(
        [sys.executable, "-c", FORK_AFTER_TORCH],
        input=json.dumps(texts),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    parent, workers = map(json.loads, result.stdout.splitlines())
    assert workers == parent and any(parent)


def test_a_used_pipeline_can_be_sent_to_a_spawned_worker(nlp, texts, analysis, one_by_one):
    copy = pickle.loads(pickle.dumps(nlp))
    assert [analysis(doc) for doc in copy.pipe(texts)] == one_by_one
