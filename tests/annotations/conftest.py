import pytest
import spacy

from spacy_ssprpn.annotations.extensions import register_extensions
from spacy_ssprpn.annotations.plain_data import write_frames, write_tree
from spacy_ssprpn.pipeline.sentences.finding import find_sentences
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.trees import Bracket, Tree


@pytest.fixture(scope="session")
def blank():
    register_extensions()
    return spacy.blank("en")


@pytest.fixture
def annotate(blank):
    """Analyses every sentence as determiner, noun, verb, and the rest."""

    def run(text):
        doc = blank(text)
        for tokens in find_sentences(doc):
            n = len(tokens)
            brackets = (Bracket(0, n, "S"), Bracket(0, 2, "NP"), Bracket(2, 3, "VP"))
            write_tree(tokens, Tree(("DT", "NN", "VB", *["."] * (n - 3)), brackets))
            write_frames(tokens, [Frame(2, "do.01", (Argument(0, 2, "ARG0", 0.75),))])
        return doc

    return run


@pytest.fixture
def doc(annotate):
    return annotate(" The\ndog barked.\n\nA cat slept.")
