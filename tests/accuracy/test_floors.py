"""Floors on the bundled models' accuracy, about one point under what they score.

sample.spacy has every sixth sentence of EWT dev with eight words or more. NOTICE has its credits.
"""

from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

import spacy_ssprpn
from spacy_ssprpn.pipeline.encoders.pretrained import PINNED
from spacy_ssprpn.training.evaluation import evaluate_pipeline

SAMPLE = list(spacy_ssprpn.read_corpus(Path(__file__).with_name("sample.spacy")))
ROBERTA = "FacebookAI/roberta-large"
needs_roberta = pytest.mark.skipif(
    not try_to_load_from_cache(ROBERTA, "model.safetensors", revision=PINNED[ROBERTA]),
    reason="RoBERTa-large is 1.4 GB, and has not been downloaded",
)


@pytest.mark.parametrize(
    ("model", "brackets", "roles"),
    [(None, 92, 83.7), pytest.param("large", 93.9, 86.4, marks=needs_roberta)],
)
def test_trees_roles_and_scores_are_as_good_as_when_they_shipped(model, brackets, roles):
    scores = evaluate_pipeline(spacy_ssprpn.load(model, device="cpu"), [SAMPLE])
    assert scores["labelled bracket F1 (EVALB)"] > brackets
    assert scores["role F1, end to end"] > roles
    assert scores["roleset accuracy, predicates given"] > 93
    assert scores["calibration error of argument scores"] < 4
