import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import Tree as NltkTree

from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.annotations.readers.lines import MAX_DEPTH, MAX_SENTENCE_WORDS
from spacy_ssprpn.annotations.readers.penn import MAX_PHRASES
from spacy_ssprpn.errors import InputError


def test_function_tags_empty_nodes_and_wrappers_go(samples):
    sentence, _ = read_trees(samples / "trees.mrg")
    assert sentence.words == ("Zoë", "tried", "to", "leave", ".")
    assert sentence.tree.tags == ("NNP", "VBD", "TO", "VB", ".")
    assert sentence.tree.brackets == (
        (0, 5, "S"),
        (0, 1, "NP"),
        (1, 4, "VP"),
        (2, 4, "S"),
        (2, 4, "VP"),
        (3, 4, "VP"),
    )
    assert sentence.frames is None


def test_words_are_unescaped_and_tags_are_not(samples):
    _, sentence = read_trees(samples / "trees.mrg")
    assert sentence.words == ("(", "1/2", '"', "cup", '"', ")")
    assert sentence.tree.tags == ("-LRB-", "CD", "``", "NN", "''", "-RRB-")


@pytest.mark.parametrize(
    "text, brackets",
    [
        ("(TOP (NP (NN a)) (VP=2 (VB b)))", ((0, 1, "NP"), (1, 2, "VP"))),
        ("( (top (NP (NN a))))", ((0, 1, "NP"),)),
        ("( (UH a))", ()),
        ("(UH a)", ()),
        ("(S (ROOT (NN a)))", ((0, 1, "S"), (0, 1, "ROOT"))),
        ("( (S (-NONE- *))) () (NP (NN a))", ((0, 1, "NP"),)),
        ("*x* a banner (c) *x*\n(NP (NN a))", ((0, 1, "NP"),)),
    ],
)
def test_unusual_roots(write, text, brackets):
    (sentence,) = read_trees(write(text))
    assert sentence.tree.brackets == brackets


@pytest.mark.parametrize(
    "text, message",
    [
        ("(NP (NN a))\n(NP (NN b)))", r":2: '\)' closes no bracket"),
        ("(NP (NN a)\n(NP (NN b))", ":2: the file ends inside a tree.*starts on line 1"),
        ("( (NP (NN a))\n( (NP (NN b)))", ":2: .*the tree before it lacks"),
        ("(NP (NN a) b)", ":1: 'b' has no tag"),
        ("(NP a b)", ":1: the words 'a b' have no tags"),
        ("(NP (DT the)\n(kettle))", ":2: 'kettle' has no tag"),
        ("(NP (DT the (NN kettle)))", ":1: 'the' has no tag"),
        ("/* notes\n(NP (NN a))", ":2: the file ends inside a comment"),
        ("\nDogs bark.", r":2: expected '\(' to start a tree, found 'Dogs'"),
    ],
)
def test_errors_name_the_line_and_the_cause(write, text, message):
    with pytest.raises(InputError, match="corpus" + message):
        list(read_trees(write(text)))


@pytest.mark.parametrize(
    "limit, tree",
    [
        (MAX_DEPTH, lambda size: "(S " * size + "(NN a)" + ")" * size),
        (MAX_SENTENCE_WORDS, lambda size: "(S " + "(NN a)" * size + ")"),
        (MAX_PHRASES, lambda size: "(S (NN a)" + "(X)" * (size - 1) + ")"),
    ],
)
def test_limits(write, limit, tree):
    assert len(list(read_trees(write(tree(limit))))) == 1
    with pytest.raises(InputError, match=f"limit of {limit:,}"):
        list(read_trees(write(tree(limit + 1))))


leaves = st.builds(NltkTree, st.just("NN"), st.tuples(st.text("aé#*", min_size=1)))
trees = st.recursive(
    leaves,
    lambda inner: st.builds(NltkTree, st.sampled_from("SX"), st.lists(inner, min_size=1)),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(trees, st.integers(5, 80))
def test_reads_what_nltk_writes(tmp_path_factory, tree, margin):
    path = tmp_path_factory.getbasetemp() / "nltk.mrg"
    path.write_text(tree.pformat(margin=margin), encoding="utf-8")
    (sentence,) = read_trees(path)
    assert list(sentence.words) == tree.leaves()
    assert [
        (label, list(sentence.words[start:end])) for start, end, label in sentence.tree.brackets
    ] == [(node.label(), node.leaves()) for node in tree.subtrees() if node.height() > 2]
