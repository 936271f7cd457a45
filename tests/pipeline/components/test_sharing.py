import pytest
import spacy

from spacy_ssprpn.annotations.store import read_sentences
from spacy_ssprpn.pipeline.components import sharing
from spacy_ssprpn.pipeline.models import batching

TEXT = "Ann fed the cat. " + " ".join(f"The dog chased {count} hens." for count in range(12))


def pipeline(*names, **config):
    nlp = spacy.blank("en")
    for name in names:
        nlp.add_pipe(name, config=config if name == "adut_srl" else {})
    return nlp


@pytest.mark.parametrize("labeller", ["role_labeller", "adut_srl"])
def test_a_doc_of_any_length_costs_one_encoder_pass(labeller, monkeypatch):
    monkeypatch.setattr(batching, "NARROW", batching.NARROW._replace(tokens=5))
    nlp = pipeline("ss_prpn_parser", labeller, transformations=[])
    encoded = []
    encoder = nlp.get_pipe("ss_prpn_parser").network.encoder
    encoder.register_forward_pre_hook(lambda _, inputs: encoded.extend(inputs[0]))
    doc = nlp(TEXT)
    assert sum(map(len, encoded)) == len(doc)
    alone = pipeline(labeller, transformations=[])(TEXT)
    assert [s.frames for s in read_sentences(doc)] == [s.frames for s in read_sentences(alone)]


def test_states_that_no_labeller_takes_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(batching, "NARROW", batching.NARROW._replace(tokens=5))
    nlp = pipeline("ss_prpn_parser", "role_labeller")
    docs = [nlp("Ann fed the cat.", disable=["role_labeller"]) for _ in range(6)]
    encoder = nlp.get_pipe("role_labeller").network.encoder
    held = [bool(sharing.sharing_in(nlp).take([doc], encoder)) for doc in docs]
    assert held == [False] * 3 + [True] * 3


def test_a_parser_alone_leaves_nothing():
    nlp = pipeline("ss_prpn_parser")
    doc = nlp(TEXT)
    assert not sharing.sharing_in(nlp).take([doc], nlp.get_pipe("ss_prpn_parser").network.encoder)
