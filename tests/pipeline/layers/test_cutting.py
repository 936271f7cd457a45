import json

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.pipeline.encoders.cutting import cut_vocabulary
from spacy_ssprpn.pipeline.encoders.pieces import PieceSplitter
from spacy_ssprpn.pipeline.encoders.pretrained import load_pretrained

PIECES = ["<s>", "▁кот", "</s>", "<unk>", "▁", "▁the", "▁makanan", "▁makan", "提案", *"makn"]


@pytest.fixture
def unigram():
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=3))
    tokenizer.add_special_tokens(["<s>", "</s>", "<unk>", "<mask>"])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    ends = [("<s>", 0), ("</s>", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=ends)
    return json.loads(tokenizer.to_str())


def split(tokenizer, sentences, size, words):
    cut, kept = cut_vocabulary(tokenizer, sentences, size)
    splitter = PieceSplitter(json.dumps(cut), 20)
    assert [kept[k] for k in (splitter.start, splitter.end, splitter.mask)] == [0, 2, len(PIECES)]
    return [[PIECES[kept[number]] for number in word] for word in splitter.split(words)]


def test_used_pieces_stay_then_those_that_look_like_the_language(unigram):
    words = ["makan", "makanan", "кот"]
    assert split(unigram, [["makan"]], 10, words)[:2] == [["▁makan"], ["▁makan", "a", "n"]]
    assert split(unigram, [["makan"]], 11, words) == [["▁makan"], ["▁makanan"], ["▁", "<unk>"]]


def test_any_size_can_still_spell_the_text(unigram):
    assert split(unigram, [["makan"]], 1, ["makan"]) == [["▁", *"makan"]]


def test_a_script_without_spaces_has_no_start_mark(unigram):
    assert split(unigram, [["提案"]], 10, ["提案"]) == [["提案"]]


def test_the_cut_encoder_gives_the_same_vectors_for_its_text(tmp_path, save_checkpoint):
    save_checkpoint(tmp_path)
    name, text = str(tmp_path), [["a", "sleep"]]
    whole = load_pretrained(name).eval()
    cut = load_pretrained(name, vocabulary_size=9, sentences=iter(text)).eval()
    assert cut.shape.pieces == 9 < whole.shape.pieces
    torch.testing.assert_close(cut(text), whole(text))


def test_merges_cannot_be_cut():
    with pytest.raises(SettingError, match="BPE"):
        cut_vocabulary(json.loads(Tokenizer(models.BPE()).to_str()), [], 10)
