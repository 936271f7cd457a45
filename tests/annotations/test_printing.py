from xml.etree import ElementTree

import nltk
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_ssprpn.annotations.printing.brackets import bracket_string, escape
from spacy_ssprpn.annotations.printing.drawing import draw_tree
from spacy_ssprpn.annotations.printing.nltk_trees import to_nltk
from spacy_ssprpn.structures.trees import Bracket, Tree

CHARACTERS = "a()[]{}\\ \n\u00a0\u200b\x1b\0<>&😀語"
WORDS = st.lists(st.text(CHARACTERS, min_size=1, max_size=80).filter(str.strip), min_size=1)


def right_branching(length):
    return Tree.unlabelled(length, [(start, length) for start in range(length)])


@settings(derandomize=True, deadline=None)
@given(WORDS)
def test_any_words_read_back_and_draw(words):
    tree = right_branching(len(words))
    view = to_nltk(words, tree)
    assert view.leaves() == words
    read_back = nltk.Tree.fromstring(bracket_string(words, tree))
    assert read_back.leaves() == [escape(word) for word in words]
    assert nltk.Tree.fromstring(str(view)) == read_back
    texts = ElementTree.fromstring(draw_tree(words, tree)).findall(".//{*}text")
    assert len(texts) == 2 * len(words) + len(tree.brackets)
    assert view._repr_svg_() == draw_tree(words, tree)


def test_brackets_inside_words_are_escaped():
    assert escape("Acme(TM) [x]{y}") == "Acme-LRB-TM-RRB-_-LSB-x-RSB--LCB-y-RCB-"


def test_a_tree_equals_a_plain_nltk_tree():
    tree = Tree(("VB",), (Bracket(0, 1, "S"), Bracket(0, 1, "VP")))
    assert nltk.Tree.fromstring("(S (VP (VB Go)))") == to_nltk(["Go"], tree)
    assert nltk.Tree.fromstring("(S (VB Go))") != to_nltk(["Go"], tree)


def test_phrases_without_a_root_get_one():
    tree = Tree(("UH", "."), (Bracket(0, 1, "INTJ"),))
    assert bracket_string(["Oh", "!"], tree) == "(X (INTJ (UH Oh)) (. !))"


def test_depth_is_no_limit():
    words, tree = ["a"] * 5000, right_branching(5000)
    assert bracket_string(words, tree).endswith("a" + ")" * 5001)
    assert to_nltk(words, tree)._repr_svg_().count("<text") == 15000
