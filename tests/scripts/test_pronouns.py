"""Reading coreference data, and training and scoring the pronoun resolver on it."""

from pathlib import Path

import pytest

import spacy_ssprpn
from scripts.pronouns.corpora import GUM, Text, read_conll, written_texts
from scripts.pronouns.examples import make_examples
from scripts.pronouns.score import count_right
from scripts.pronouns.train import train_scorer
from spacy_ssprpn.pipeline.pronouns.chains import sure_referents
from spacy_ssprpn.pipeline.pronouns.model import Resolver
from spacy_ssprpn.pipeline.pronouns.network import LinkScorer

PASSAGES = Path(__file__).parents[2] / "assets" / "pronouns.txt"
CONLL = "Ann (p-2(p-1)|'s _|dog p-2)|saw _|her (p-1)|. _|It _|rained _"


@pytest.fixture(scope="module")
def nlp():
    return spacy_ssprpn.load(device="cpu")


def test_an_answer_is_right_only_within_its_chain(nlp, tmp_path):
    lines = (f"{k} {line}".replace(" ", "\t") for k, line in enumerate(CONLL.split("|")))
    (tmp_path / "a.conll").write_text("\n".join(lines))
    doc, chains = read_conll(tmp_path / "a.conll", nlp, word_column=1)
    found = [[doc.text[start:end] for start, end in chain] for chain in chains]
    assert found == [["Ann", "her"], ["Ann's dog"]]
    text = Text(GUM, "test", doc, chains)
    assert count_right(text, {doc[4]: doc[0]}) == {"right": 1, "given": 1, "wanted": 1}
    assert count_right(text, {doc[4]: doc[2], doc[6]: doc[2]})["right"] == 0


def test_a_scorer_learns_its_examples(nlp):
    pipe = nlp.get_pipe("ss_prpn_parser")
    resolver = Resolver(pipe.network.encoder, LinkScorer(pipe.network.encoder.width))
    texts = list(written_texts(PASSAGES, nlp, copies=1))[:25]
    resolver.head = train_scorer(list(make_examples(texts, pipe, resolver)), print, epochs=100)
    (example,) = make_examples(texts, pipe, resolver)
    read = resolver.head.read(example.states.float(), example.pieces.float())
    links = resolver.head(example.mentions, read)
    found = sure_referents(example.mentions, links)
    assert len(found) > 0.6 * len(example.mentions.pronouns)
    assert all(example.chains[pronoun] == example.chains[noun] for pronoun, noun in found.items())
