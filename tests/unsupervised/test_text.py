import random
import string
import tracemalloc

import numpy as np
import pytest

from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.unsupervised.fitting.batches import even_batches, training_batches
from spacy_ssprpn.unsupervised.text.corpus import Text, TextSettings, read_sentences, write_text
from spacy_ssprpn.unsupervised.text.lines import Line
from spacy_ssprpn.unsupervised.vote.election import Election, VoteSettings

LENIENT = TextSettings(min_words=1)


def test_punctuation_is_found_in_any_script():
    line = Line.of(["«", "да", "»", "、", "5", "%", "e", "-", "mail", "--", "नहीं", "।"])
    assert line.words == ("да", "5", "%", "e", "mail", "नहीं")
    assert line.breaks == [True, True, False, False, False, True, True]


def test_extents_go_between_words_and_tokens():
    line = Line.of(['"', "a", "b", ",", "c", "."])
    assert line.over_tokens([(0, 2), (1, 3)]) == [(1, 3), (2, 5)]
    assert line.over_words([(0, 4), (1, 3), (3, 6), (0, 6)]) == [(0, 2), (0, 3)]


def test_the_direction_of_branching_is_measured(tmp_path, toy_language):
    forward = write_text(tmp_path, (s.words for s in toy_language), LENIENT)
    assert forward.stats.branching == "right"
    backward = write_text(tmp_path, (s.words[::-1] for s in toy_language), LENIENT)
    assert backward.stats.branching == "left"


def test_suffixes_show_that_a_language_branches_left(tmp_path):
    """As in Turkish, the most frequent words open sentences, and the last words never recur."""
    chance = random.Random(0)

    def stem():
        return "".join(chance.choices(string.ascii_lowercase, k=5))

    openers = [stem() for _ in range(30)]
    sentences = [[chance.choice(openers), stem(), stem(), f"{stem()}yor"] for _ in range(300)]
    assert write_text(tmp_path, sentences, LENIENT).stats.branching == "left"


def test_too_little_text_is_refused_and_the_earlier_text_stays(tmp_path):
    write_text(tmp_path, [["a", "b"]], LENIENT)
    with pytest.raises(InputError, match=r"Too little text: 3 words.*2 other.*text\.min_words"):
        write_text(tmp_path, [["x", "y", "z"], ["one", "."], ["w"] * 41], TextSettings())
    assert [line.tokens for line in Text(tmp_path)] == [("a", "b")]


def test_running_text_is_tokenised_however_it_was_saved(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.TXT").write_bytes("\ufeffDer Hund\r\nschläft. Sie lacht!\r\n\r\n".encode())
    (tmp_path / "sub" / "b.txt").write_text("Ja, gut")
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\0")
    assert list(read_sentences(TextSettings(paths=[tmp_path], lang="DE"))) == [
        ("Der", "Hund", "schläft", "."),
        ("Sie", "lacht", "!"),
        ("Ja", ",", "gut"),
    ]


def test_unreadable_text_is_named(tmp_path):
    with pytest.raises(InputError, match="no file ending in .txt"):
        list(read_sentences(TextSettings(paths=[tmp_path])))
    (tmp_path / "old.txt").write_bytes(b"fine\nsch\xf6n\n")
    with pytest.raises(InputError, match="old.txt:2: not UTF-8"):
        list(read_sentences(TextSettings(paths=[tmp_path])))
    with pytest.raises(SettingError, match="klingon"):
        list(read_sentences(TextSettings(paths=[tmp_path], lang="klingon")))


def test_batches_hold_each_sentence_once():
    lengths = np.random.default_rng(0).integers(2, 12, 200)
    batches = [rows.numbers for rows in training_batches(lengths, 8, (0,))]
    assert sorted(np.concatenate(batches)) == list(range(200))
    assert max(np.ptp(lengths[batch]) for batch in batches) == 1


@pytest.mark.parametrize("step", [1, 4])
def test_even_batches_hold_each_short_enough_sentence_in_one_shape_a_length(step):
    lengths = np.random.default_rng(0).integers(2, 12, 200)
    batches = even_batches(lengths, 8, (0,), 10, step)
    drawn = np.concatenate([rows.numbers for rows in batches])
    assert set(drawn) == set(np.flatnonzero(lengths <= 10))
    assert len(drawn) - len(set(drawn)) < len(batches)
    assert all(set(length - lengths[numbers]) <= set(range(step)) for length, numbers in batches)
    assert len({(n, len(numbers)) for n, numbers in batches}) == len({n for n, _ in batches})
    with pytest.raises(SettingError, match="Raise max_length"):
        even_batches(lengths, 8, (0,), max_length=1)


def test_the_text_and_the_vote_are_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_ssprpn.unsupervised.vote.election._CHUNK", 50)

    def peak(sentences):
        folder = tmp_path / str(sentences)
        folder.mkdir()
        (folder / "trees").write_text("[[0,2]]\n" * sentences)
        tracemalloc.start()
        text = write_text(folder, (["one", "two", "three"] for _ in range(sentences)), LENIENT)
        Election(text, {"only": folder / "trees"}, VoteSettings()).silver()
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    # Holding a sentence's words would take over 200 bytes.
    assert (peak(3000) - peak(300)) / 2700 < 100
