import random
import string

import numpy as np
import pytest
import torch

from spacy_ssprpn.pipeline.encoders.pretrained import load_pretrained
from spacy_ssprpn.unsupervised.teachers import TeacherContext
from spacy_ssprpn.unsupervised.teachers.pcfg import hints
from spacy_ssprpn.unsupervised.teachers.pcfg.attention import closedness, read_attention
from spacy_ssprpn.unsupervised.teachers.words.pairs import WordPairs
from spacy_ssprpn.unsupervised.teachers.words.spelling import CAPITAL, NUMBER, PLAIN, shapes
from spacy_ssprpn.unsupervised.teachers.words.table import Columns, WordTable
from spacy_ssprpn.unsupervised.teachers.words.vocabulary import shared_vocabulary
from spacy_ssprpn.unsupervised.text.corpus import TextSettings, write_text
from spacy_ssprpn.unsupervised.text.lines import Line

CPU = torch.device("cpu")


def table(*sentences):
    return WordTable.of(Line.of(sentence.split()) for sentence in sentences)


def test_a_table_keeps_words_and_breaks_past_a_line_without_words():
    words = table("a , b c .", "...", "c a")
    assert words.closes.tolist() == [True, False, True, False, True]
    (taken,) = Columns(words.lengths, [words.words], CPU).take(2, torch.tensor([2, 0]))
    assert [[words.spellings[k] for k in row] for row in taken] == [["c", "a"], ["a", "b"]]


def test_a_first_capital_counts_only_in_a_name():
    found = shapes(table("The 3 Bears", "New York"))
    assert found.tolist() == [PLAIN, NUMBER, CAPITAL, CAPITAL, CAPITAL]


def test_words_that_keep_together_cohere():
    pairs = WordPairs(table(*(f"{a} ad hoc {b}" for a in "abcd" for b in "abcd")))
    known, never, at_end, new, _ = pairs.cohesion(table("ad hoc ad", "quite new"))
    assert known > 0 > never and at_end == new == 0


def test_rare_words_are_classed_by_the_affix_that_tells_their_neighbours():
    chance = random.Random(0)

    def stem():
        return "".join(chance.choices(string.ascii_lowercase, k=6))

    text = table(*(f"we me{stem()} the pe{stem()}" for _ in range(300)))
    ids = shared_vocabulary(text, 2, 2).ids(table("mekong pekong melt pelt"))
    assert ids[0] == ids[2] != ids[1] == ids[3]


def test_spans_that_attend_to_themselves_are_the_most_closed():
    links = torch.block_diag(torch.ones(2, 2), torch.ones(3, 3)) + 0.05
    scores = closedness(links[None])[0]
    assert [scores.diagonal(width).argmax().item() for width in (2, 3)] == [0, 2]


@pytest.mark.parametrize("mirrored", [False, True])
def test_attention_scores_come_from_the_encoder_s_own_attention(
    tmp_path, save_checkpoint, mirrored
):
    reference = save_checkpoint(tmp_path)
    reference.set_attn_implementation("eager")
    # The second has the pieces [CLS] cat ##s " sleep a cat [SEP], and so pads the first.
    lines = [Line.of("a cat sleep a".split()), Line.of('cats " sleep a cat'.split())]  # noqa: SIM905
    found = reference(torch.tensor([[0, 5, 6, 8, 5, 2]]), output_attentions=True).attentions
    wanted = closedness(torch.cat(found)[..., 1:-1, 1:-1].square().mean((0, 1))[None])[0]
    given = [line.mirrored() for line in lines] if mirrored else lines
    scores, vectors = (
        x[0] for x in read_attention(load_pretrained(str(tmp_path)).eval(), given, mirrored)
    )
    ids = torch.tensor([[0, 5, 6, 8, 5, 2]])
    states = reference(ids, output_hidden_states=True).hidden_states[1][0, 1:-1].detach()
    np.testing.assert_allclose(vectors.flip(0) if mirrored else vectors, states, atol=1e-3)
    scores = scores.flip(0, 1).T if mirrored else scores
    np.testing.assert_allclose(scores, wanted.detach(), atol=1e-3)


def test_the_encoder_reads_a_text_once_for_all_teachers(tmp_path, save_checkpoint, monkeypatch):
    save_checkpoint(tmp_path / "encoder")
    sentences = [s.split() for s in ("a cat sleep", "cats , a cat sleep a", "cat a")]
    text = write_text(tmp_path, sentences, TextSettings(min_words=1))
    settings = hints.AttentionSettings(name=str(tmp_path / "encoder"), classes=[2, 30])

    def store(name):
        context = TeacherContext(name, text, tmp_path / "teachers" / name, 0, CPU)
        return hints.HintStore(settings, context)

    first = store("first").hints(text)
    assert len(first.spans) == 4**2 + 6**2 + 3**2 and first.classes.shape == (2, 10)
    assert set(first.classes[0]) == {0, 1}
    alone = store("first").hints([Line.of(["..."]), Line.of(["cat"]), Line.of(sentences[1])])
    np.testing.assert_allclose(alone.spans[1 + 4 :], first.spans[16 : 16 + 36], atol=1e-2)
    assert alone.classes[:, 1:].tolist() == first.classes[:, 3:8].tolist()

    monkeypatch.setattr(hints, "load_pretrained", None)
    for got, wanted in zip(store("second").hints(text), first, strict=True):
        np.testing.assert_array_equal(got, wanted)
