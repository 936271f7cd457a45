from spacy_ssprpn.structures.trees import Tree, right_binarise


def test_chains_keep_the_outer_label_first(toy_treebank):
    assert toy_treebank[1].tree.chains()[2, 6] == ("S", "VP")


def test_parents(toy_treebank):
    assert toy_treebank[1].tree.parents() == [None, 0, 0, 2, 3, 4, 5, 5]


def test_unlabelled_trees_get_a_root_and_pre_order():
    tree = Tree.unlabelled(4, [(2, 4), (0, 2)])
    assert tree.brackets == ((0, 4, "X"), (0, 2, "X"), (2, 4, "X"))


def test_flat_children_nest_to_the_right():
    assert right_binarise(5, [(1, 3), (4, 5)]) == {(0, 5), (1, 5), (1, 3), (3, 5)}


def test_binarising_does_not_recurse():
    assert len(right_binarise(3000, [])) == 2999
