from spacy_ssprpn.structures.nodes import LinkedTree
from spacy_ssprpn.structures.trees import Bracket, Tree


def test_nodes_know_their_family():
    brackets = Bracket(0, 4, "S"), Bracket(0, 2, "NP"), Bracket(2, 3, "S"), Bracket(2, 3, "VP")
    linked = LinkedTree(Tree(("DT", "NN", "VBD", "."), brackets), ["The", "dog", "sat", "."])
    clause, subject, inner, _ = linked.phrases
    assert " ".join(node.word or node.label for node in linked.root.walk()) == (
        "ROOT S NP The dog S VP sat ."
    )
    assert linked.leaves[3].before() == [inner, subject] and not subject.before()
    assert subject.after() == [inner, linked.leaves[3]] and not linked.root.after()
    assert list(subject.ancestors()) == [clause, linked.root]
    assert linked.cover(1, 3) == [linked.leaves[1], inner]


def test_a_deep_tree_needs_no_recursion():
    size = 5000
    linked = LinkedTree(Tree.unlabelled(size, ((start, size) for start in range(size))))
    assert len(list(linked.root.walk())) == 2 * size + 1
    assert len(list(linked.leaves[-1].ancestors())) == size + 1
