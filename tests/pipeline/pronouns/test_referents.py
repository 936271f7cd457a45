"""The pronoun resolver in the default pipeline, and the life of its results in a Doc."""

import pickle

import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

import spacy_ssprpn
from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.pronouns.mentions import PRONOUNS

STORY = "Anna opened the door. She saw Peter.\n\nHe smiled at her."
NAMES = ["Anna", "Peter", "Anna"]


@pytest.fixture(scope="module")
def nlp():
    return spacy_ssprpn.load(device="cpu")


@pytest.fixture
def passes(monkeypatch):
    """Lists the encoder of each pass over some text."""
    seen, forward = [], TransformerEncoder.forward
    monkeypatch.setattr(TransformerEncoder, "forward", lambda *a: seen.append(a[0]) or forward(*a))
    return seen


def names(doc, pronouns=PRONOUNS):
    return [(found := word._.referent) and found.text for word in doc if word.text in pronouns]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (STORY, NAMES),
        ("Before he left, Tom locked the door.", ["Tom"]),
        ("The dog chased its tail.", ["The dog"]),
        ("Ann and Tom bought a car. They sold it.", ["Ann and Tom", "a car"]),
        ("Google said it would buy YouTube.", ["Google"]),
        ("Mr. Smith met Mrs. Smith. She smiled at him.", ["Mrs. Smith", "Mr. Smith"]),
        ("The king of Spain, who was tired, lost his temper.", ["The king of Spain"]),
        ("The farm is quiet. It is raining.", [None]),
        ("John saw him.", [None]),
        ("He left.", [None]),
        ("it", [None]),
    ],
)
def test_referents(nlp, text, expected):
    assert names(nlp(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"I will buy the mill," said Mary. "We need it."', ["Mary", "Mary"]),
        ('Mary came in. "I am tired," she said.', ["Mary"]),
        ("Ann said, \"Bob told me, 'I will go'.\"", ["Ann", None]),
        ('Ann said that she liked "I Love Lucy".', [None]),
        ('"I am tired," I said.', [None, None]),
        ("Mary said that I was late.", [None]),
    ],
)
def test_a_quoted_first_person_is_the_speaker(nlp, text, expected):
    assert names(nlp(text), ("I", "me", "We")) == expected


def test_no_link_leaves_its_doc(nlp):
    docs = nlp.pipe(["Anna smiled at her son.", "", "No pronoun here.", "She left.", STORY])
    assert list(map(names, docs)) == [["Anna"], [], [], [None], NAMES]


def test_the_referents_do_not_depend_on_the_size_of_a_block(nlp, monkeypatch):
    monkeypatch.setattr("spacy_ssprpn.pipeline.pronouns.model._BLOCK", 2)
    assert names(nlp(STORY)) == NAMES


def test_a_name_keeps_one_gender_and_number(nlp):
    doc = nlp("Robin sold his farm. He left. He never wrote. Robin sold her car. " * 2)
    used = {word.lower_ == "her" for word in doc if word._.referent}
    assert len(used) == 1


def test_the_answers_show_referents_beside_the_literal_words(nlp):
    doc = nlp("Anna came home. She fed her cat.")
    triple = doc._.triples[-1]
    assert (triple.subject, triple.resolved_subject) == ("She", "Anna")
    assert (triple.object, triple.resolved_object) == ("her cat", "Anna's cat")
    for frame in doc._.events[-1], doc._.frames[-1]:
        assert [(a.text, a.referent) for a in frame.arguments] == [
            ("She", doc[:1]),
            ("her cat", None),
        ]


def test_the_text_is_encoded_once(nlp, passes):
    nlp(STORY)
    passes.clear()
    assert names(nlp(STORY)) == NAMES
    assert len(passes) == 1


def test_referents_survive_storing_joining_and_processes(nlp):
    doc = nlp(STORY)
    (stored,) = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(Vocab())
    )
    from_json = Doc(nlp.vocab).from_json(doc.to_json(underscore=["ssprpn"]))
    assert names(stored) == names(from_json) == NAMES
    joined = Doc.from_docs([nlp("Tom lost his hat."), doc])
    assert names(joined) == ["Tom", *NAMES]
    assert list(map(names, nlp.pipe([STORY] * 2, n_process=2, batch_size=1))) == [NAMES] * 2
    assert names(pickle.loads(pickle.dumps(nlp))(STORY)) == NAMES


def test_an_excerpt_tells_nothing_of_a_referent_outside_it(nlp):
    excerpt = list(nlp("Zenobia came home. She slept.").sents)[1].as_doc(copy_user_data=True)
    assert b"Zenobia" not in excerpt.to_bytes()
    assert "Zenobia" not in str(excerpt._.ssprpn)
    assert names(excerpt) == [None]
    assert names(Doc.from_docs([nlp("Octavia came home."), excerpt])) == [None]


def test_a_merge_never_turns_a_referent_into_something_else(nlp):
    doc = nlp("The old man fed Anna's dog. He likes her.")
    assert names(doc) == ["The old man", "Anna"]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
        retokenizer.merge(doc[4:7])
    assert names(doc) == ["The old man", None]


def test_without_the_resolver_or_without_trees_there_are_no_referents(nlp):
    for name in "pronoun_resolver", "ss_prpn_parser":
        assert names(nlp(STORY, disable=[name])) == [None] * 3
    assert names(nlp(STORY, disable=["adut_srl"])) == NAMES


def test_a_parsed_doc_can_be_resolved_later(nlp):
    doc = nlp(STORY, disable=["pronoun_resolver"]).copy()
    assert names(nlp.get_pipe("pronoun_resolver")(doc)) == NAMES


@pytest.mark.parametrize(("noise", "is_read"), [(0.01, True), (1.0, False)])
def test_a_changed_encoder_is_read_only_while_it_is_close(nlp, noise, is_read):
    pipe, bundled = nlp.get_pipe("pronoun_resolver"), nlp.get_pipe("ss_prpn_parser").network.encoder
    changed = bundled.trainable_copy()
    torch.manual_seed(0)
    for weights in changed.layers.parameters():
        weights.data += noise * weights.data.std() * torch.randn_like(weights)
    changed = changed.frozen_copy()
    assert pipe.resolver_for(changed).encoder is (changed if is_read else bundled)


def test_a_saved_pipeline_holds_no_further_encoder(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert not list((tmp_path / "pronoun_resolver").glob("*"))
    assert names(spacy_ssprpn.load(tmp_path, device="cpu")(STORY)) == NAMES


def test_another_language_is_refused():
    with pytest.raises(ModelError, match="is for English"):
        spacy.blank("de").add_pipe("pronoun_resolver")
