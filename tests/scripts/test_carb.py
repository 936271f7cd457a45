import pytest

from scripts.answers.carb import Extraction, match, read_gold, score_curve

GOLD = Extraction("was born in", "Ann", "a town")


def test_pairs_are_scored_by_their_shared_words():
    assert match(GOLD, Extraction("be born", "Ann", "in a big town")) == (5 / 7, 5 / 6)
    assert match(GOLD, Extraction("left", "Ann", "a town")) == (0, 0)
    assert match(GOLD, Extraction("born", "Ann", "")) == (0, 0)
    assert match(Extraction("said", "he", "no"), Extraction("said", "no", "he")) == (1, 1)


def test_a_repeated_prediction_costs_precision(tmp_path):
    (tmp_path / "dev.tsv").write_text("s\twas born in\tAnn\ta\ttown\tC: he said\ns\tis\tit\tso\n")
    gold = read_gold(tmp_path / "dev.tsv")
    assert gold["s"][0] == GOLD
    curve = score_curve(gold, {"s": [GOLD, GOLD._replace(score=0.3)]})
    assert (curve[0], curve[0.5]) == ((0.5, 0.5), (1, 0.5))
    assert curve[0.5].f1 == pytest.approx(2 / 3)
