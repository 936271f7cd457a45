"""The code that a GPU runs, on the CPU."""

from dataclasses import replace

import pytest
import torch

import spacy_ssprpn
from spacy_ssprpn.annotations.plain_data import read_sentences
from spacy_ssprpn.pipeline.layers.device import as_if_accelerator
from spacy_ssprpn.pipeline.models import batching
from spacy_ssprpn.pipeline.models.states import encode, padded_states

TEXTS = [
    "Ann took a nap, and then she gave the old book back to Bob. Why?",
    "Stop",
    "",
    "The board, which was re-elected in May, said that it would not sell the firm.",
    "Ann fed the cat. " * 3 + "The dog chased the hens, " * 30 + "and slept.",
]


@pytest.fixture
def nlp():
    """Float weights, since int8 rounding turns a difference in the last digit into a larger one."""
    nlp = spacy_ssprpn.load(device="cpu")
    models = [nlp.get_pipe("ss_prpn_parser").network, nlp.get_pipe("adut_srl").base.get()]
    encoder = models[0].encoder.trainable_copy().eval()
    for model in models:
        model.encoder = encoder
        model.eval()
    return nlp


def analyse(nlp):
    """The sentences without their scores, and the scores."""
    sentences = [sentence for doc in nlp.pipe(TEXTS) for sentence in read_sentences(doc)]
    frames = [frame for sentence in sentences for frame in sentence.frames]
    bare = [replace(f, arguments=[each[:3] for each in f.arguments]) for f in frames]
    scores = [each.score for frame in frames for each in frame.arguments]
    scores += [value for sentence in sentences for value in sentence.tree.probabilities]
    return [sentence.tree for sentence in sentences], bare, scores


def test_one_padded_batch_gives_what_many_packed_ones_do(nlp, monkeypatch):
    monkeypatch.setattr(batching, "PROCESSOR", batching.PROCESSOR._replace(words=20))
    batches = []
    encoder = nlp.get_pipe("ss_prpn_parser").network.encoder
    encoder.register_forward_pre_hook(lambda _, inputs: batches.append(inputs[0]))
    trees, frames, scores = analyse(nlp)
    narrow_batches = len(batches)
    with as_if_accelerator():
        assert analyse(nlp) == (trees, frames, pytest.approx(scores, abs=2e-3))
    # One for the sentences, and one for ADUT's variants.
    assert len(batches) - narrow_batches <= 2 < narrow_batches


@pytest.mark.parametrize("asked", [[0], [0, 1], [1, 0], [3, 0, 2, 4, 0], [2], [4]])
def test_states_are_gathered_from_several_batches(nlp, asked):
    encoder = nlp.get_pipe("ss_prpn_parser").network.encoder
    sentences = [tuple(text.split()) for text in ("a b", "c d e", "f", "g h i j k", "l m")]
    with torch.inference_mode():
        known = [*encode(encoder, sentences[:2]), *encode(encoder, sentences[2:4]), None]
        wanted = [sentences[k] for k in asked]
        found = padded_states(encode(encoder, wanted, [known[k] for k in asked]))
        torch.testing.assert_close(found, encoder(wanted), atol=1e-4, rtol=0)
