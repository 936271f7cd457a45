"""The factuality head, with the bundled weights."""

import pytest
import torch
from spacy.training import Example

import spacy_ssprpn
from spacy_ssprpn.annotations.plain_data import read_sentences
from spacy_ssprpn.pipeline.labeller.factuality import FactualityHead
from spacy_ssprpn.training.models import thawed, weights_in

TEXT = "The hiker slipped before reaching the hut. In old age he came to like cats."


def chances(nlp, text=TEXT):
    return {event.predicate.text: event.factuality for event in nlp(text)._.events}


@pytest.fixture
def nlp():
    return spacy_ssprpn.load(device="cpu")


def test_the_head_settles_what_the_rules_only_guess(nlp):
    facts = {event.predicate.text for event in nlp(TEXT)._.events if event.factual}
    assert facts == {"slipped", "came", "like"}
    assert chances(nlp)["reaching"] < 0.5 < chances(nlp)["like"]


def test_a_saved_pipeline_keeps_its_head(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert chances(spacy_ssprpn.load(tmp_path, device="cpu")) == pytest.approx(chances(nlp))


def test_padding_changes_no_probability():
    head, states = FactualityHead(8), torch.randn(2, 30, 8)
    alone = head.probabilities(states[:1, :4], [4], [(0, 0), (0, 3)])
    together = head.probabilities(states, [4, 30], [(0, 0), (0, 3), (1, 29)])
    assert together[:2] == pytest.approx(alone, abs=2e-3)


def test_a_head_follows_a_changed_encoder_or_is_given_up():
    torch.manual_seed(0)
    head, old = FactualityHead(8).requires_grad_(False), torch.randn(3000, 8)
    new = old @ torch.linalg.qr(torch.randn(8, 8))[0] + 1
    assert torch.allclose(head.refitted(old, new).project(new), head.project(old), atol=0.1)
    assert head.refitted(old, torch.randn(3000, 8)) is None


def test_training_refits_the_head(nlp):
    before, sentences = chances(nlp), read_sentences(nlp(TEXT))
    with thawed(nlp, sentences):
        assert weights_in(nlp)[-1].get().factuality is None
    assert chances(nlp) == pytest.approx(before, abs=0.05)


def test_an_update_leaves_no_stale_head(nlp):
    labeller = spacy_ssprpn.load(device="cpu")
    labeller.replace_pipe("adut_srl", "role_labeller")
    assert None not in chances(labeller).values()
    labeller.get_pipe("adut_srl").update([Example(labeller.make_doc(TEXT), nlp(TEXT))])
    assert set(chances(labeller).values()) == {None}
