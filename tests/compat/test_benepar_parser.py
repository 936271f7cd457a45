import pytest

from spacy_ssprpn.compat import benepar
from spacy_ssprpn.errors import InputError, SettingError


@pytest.fixture(scope="module")
def parser():
    assert benepar.download("benepar_en3")
    return benepar.Parser("benepar_en3")


def test_every_kind_of_input_gives_the_same_tree(parser):
    words = ["Dogs", "(", "mostly", ")", "bark", "."]
    escaped = ["Dogs", "-LRB-", "mostly", "-RRB-", "bark", "."]
    tree = parser.parse(benepar.InputSentence(words=words, space_after=[True] * 6))
    assert (tree.label(), tree[0].label(), tree.leaves()) == ("TOP", "S", escaped)
    others = [words, "Dogs (mostly) bark.", benepar.InputSentence(escaped_words=escaped)]
    assert list(parser.parse_sents(others)) == [tree] * 3


def test_given_tags_are_kept_and_running_text_is_split(parser):
    sentence = benepar.InputSentence(words=["Dogs", "bark"], tags=["A", "B"])
    assert parser.parse(sentence).pos() == [("Dogs", "A"), ("bark", "B")]
    assert len(list(parser.parse_sents("The dog barked. The cat slept."))) == 2


def test_refusals(parser):
    for sentence in ("", ["a", " "], benepar.InputSentence(words=["a"], tags=["A", "B"])):
        with pytest.raises(InputError):
            parser.parse(sentence)
    with pytest.raises(SettingError, match="only English"):
        benepar.Parser("benepar_de2")
