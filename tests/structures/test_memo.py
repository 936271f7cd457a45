import pickle

from spacy_ssprpn.structures import memo
from spacy_ssprpn.structures.memo import Memo


def test_a_value_is_made_once_and_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(memo, "_MOST_ENTRIES", 2)
    asked = []
    upper = Memo(lambda word: asked.append(word) or word.upper())
    assert [upper[word] for word in "abacde"] == list("ABACDE")
    assert asked == list("abcde") and len(upper) <= 2


def test_a_pickled_memo_starts_empty():
    upper = Memo(str.upper)
    assert upper["a"] == "A"
    copy = pickle.loads(pickle.dumps(upper))
    assert not copy and copy["b"] == "B"
