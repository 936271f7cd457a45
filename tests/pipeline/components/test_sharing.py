import weakref

import pytest
import spacy
import torch

from spacy_ssprpn.annotations.plain_data import read_sentences
from spacy_ssprpn.pipeline.encoders.pieces import PieceSplitter
from spacy_ssprpn.pipeline.models import batching

TEXT = "Ann fed the cat. " + " ".join(f"The dog chased {count} hens." for count in range(12))


def pipeline(*names, **config):
    nlp = spacy.blank("en")
    for name in names:
        nlp.add_pipe(name, config=config if name == "adut_srl" else {})
    return nlp


@pytest.mark.parametrize("labeller", ["role_labeller", "adut_srl"])
def test_a_doc_of_any_length_costs_one_encoder_pass(labeller, monkeypatch):
    monkeypatch.setattr(batching, "PROCESSOR", batching.PROCESSOR._replace(tokens=5))
    nlp = pipeline("ss_prpn_parser", labeller, transformations=[])
    encoded = []
    encoder = nlp.get_pipe("ss_prpn_parser").network.encoder
    encoder.register_forward_pre_hook(lambda _, inputs: encoded.extend(inputs[0]))
    doc = nlp(TEXT)
    assert sum(map(len, encoded)) == len(doc)
    alone = pipeline(labeller, transformations=[])(TEXT)
    assert [s.frames for s in read_sentences(doc)] == [s.frames for s in read_sentences(alone)]


def watch_states(nlp):
    """Weak references to the tables of states that the parser makes."""
    parser, tables = nlp.get_pipe("ss_prpn_parser").network, []
    encode = parser.encode

    def watched(*given):
        states = encode(*given)
        tables.append(weakref.ref(states[0].table))
        return states

    parser.encode = watched
    return tables


@pytest.mark.parametrize("labeller", ["role_labeller", "adut_srl"])
def test_states_are_freed_once_the_labeller_has_run(labeller):
    nlp = pipeline("ss_prpn_parser", labeller)
    tables = watch_states(nlp)
    doc = nlp(TEXT)
    assert doc._.frames and [table() for table in tables] == [None]


def test_memory_stays_bounded_while_the_labeller_is_disabled(monkeypatch):
    monkeypatch.setattr(batching, "PROCESSOR", batching.PROCESSOR._replace(tokens=5))
    nlp = pipeline("ss_prpn_parser", "role_labeller")
    tables, docs, alive = watch_states(nlp), [], []
    for _ in range(2):
        docs += [nlp("Ann fed the cat.", disable=["role_labeller"]) for _ in range(10)]
        alive.append(sum(table() is not None for table in tables))
    assert alive[0] == alive[1] < 10


def test_a_doc_that_changed_after_parsing_is_encoded_again():
    nlp = pipeline("ss_prpn_parser", "role_labeller")
    doc = nlp("Ann fed the cat. The dog slept.", disable=["role_labeller"])
    doc[4].is_sent_start, doc[5].is_sent_start = True, False
    fresh = pipeline("role_labeller").get_pipe("role_labeller")(doc.copy())
    found = nlp.get_pipe("role_labeller")(doc)
    assert list(map(str, found._.frames)) == list(map(str, fresh._.frames)) != []


def test_components_on_different_devices_have_an_encoder_each(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    nlp = spacy.blank("en")
    devices = {"a": "cpu", "b": "cuda", "c": "cpu"}
    pipes = [nlp.add_pipe("role_labeller", k, config={"device": v}) for k, v in devices.items()]
    first, second, third = (pipe.network.encoder for pipe in pipes)
    assert first is third and first is not second


@pytest.mark.parametrize("name", ["ss_prpn_parser", "role_labeller", "adut_srl"])
def test_one_bad_doc_costs_no_other_doc_of_its_batch(name, monkeypatch):
    nlp, failed = pipeline(name), []
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(d.text for d in docs))
    pack = PieceSplitter.pack

    def fussy(self, sentences):
        if any("Poison" in words for words in sentences):
            raise ValueError("a bad word")
        return pack(self, sentences)

    monkeypatch.setattr(PieceSplitter, "pack", fussy)
    texts = ["Ann ran.", "Bob slept.", "Poison kills.", "Dogs bark.", "Cats purr."]
    assert [doc.text for doc in nlp.pipe(texts)] == texts[:2] + texts[3:]
    assert failed == ["Poison kills."]
