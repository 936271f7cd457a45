import nltk
import pytest

from spacy_ssprpn.adut.engine import Adut
from spacy_ssprpn.adut.profile import bundled_profile
from spacy_ssprpn.adut.variants import Target
from spacy_ssprpn.structures.frames import ScoredFrame
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon
from spacy_ssprpn.structures.trees import Bracket, Tree


def _read(brackets):
    tree = nltk.Tree.fromstring(brackets)
    leaves = tree.treepositions("leaves")
    found = []
    for place in tree.treepositions():
        if not isinstance(tree[place], str) and tree[place].height() > 2:
            inside = [k for k, leaf in enumerate(leaves) if leaf[: len(place)] == place]
            found.append(Bracket(inside[0], inside[-1] + 1, tree[place].label()))
    words, tags = zip(*tree.pos(), strict=True)
    return words, Tree(tags, tuple(found))


class ScriptedBase:
    """Answers from {sentence: {predicate: spans}}, and keeps the queries of each call."""

    def __init__(self, script, roleset="gaze.01"):
        self.script, self.roleset, self.calls = script, roleset, []

    def label(self, queries):
        self.calls.append(list(queries))
        answers = []
        for words, predicates, *_ in queries:
            known = self.script.get(" ".join(words), {})
            wanted = known if predicates is None else predicates
            answers.append([ScoredFrame(k, self.roleset, known[k]) for k in wanted if k in known])
        return answers


@pytest.fixture(scope="session")
def read():
    return _read


@pytest.fixture(scope="session")
def scripted():
    return ScriptedBase


@pytest.fixture(scope="session")
def profile():
    """The bundled counts, without what depends on the bundled weights."""
    tuning = {"transformations": [], "weights": {}, "min_doubt": 0.1}
    return bundled_profile().with_tables(tuning=tuning, verb_f1={}, rules={})


@pytest.fixture(scope="session")
def target(profile):
    def make(brackets, predicate, roleset="x.01"):
        words, tree = _read(brackets)
        return Target(words, tree, words.index(predicate), roleset, bundled_lexicon(), profile)

    return make


@pytest.fixture(scope="session")
def engine(profile):
    return lambda base, names, **settings: Adut(base, bundled_lexicon(), profile, names, **settings)


@pytest.fixture(scope="session")
def scotty():
    return _read(
        "(S (NP (NNP Scotty)) (VP (VBD gazed)"
        " (PP (IN at) (NP (JJ ugly) (JJ gray) (NNS slums)))) (. .))"
    )
