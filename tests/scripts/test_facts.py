import spacy

from scripts.answers.facts import read_facts, score_facts
from scripts.answers.labelled import read_marked


def test_a_fact_counts_once_in_any_of_its_wordings(tmp_path):
    (tmp_path / "facts.txt").write_text("# notes\n\ns\nAl / he ; has ; [a [red]] car\nx ; y ; z\n")
    gold = read_facts(tmp_path / "facts.txt")
    right = [("Al", "has", "car"), ("he", "has", "a red car")]
    assert score_facts(gold, {"s": right}) == (1, 0.5)
    assert score_facts(gold, {"s": [*right, ("Al", "has", "red car")]}) == (0.5, 0.5)


def test_marks_label_their_own_words(tmp_path):
    (tmp_path / "marked.txt").write_text("# notes\nIt [+sank], before [-reaching] port.\n")
    assert read_marked(tmp_path / "marked.txt", spacy.blank("en")) == {
        ("It", "sank", ",", "before", "reaching", "port", "."): {1: 3, 4: -3}
    }
