import json

import pytest
import torch

from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.pipeline.encoders.pretrained import load_pretrained


@pytest.fixture
def encoder(tmp_path, save_checkpoint):
    save_checkpoint(tmp_path, "bert")
    return load_pretrained(str(tmp_path)).eval()


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_the_output_equals_the_reference_implementation(tmp_path, save_checkpoint, kind):
    reference = save_checkpoint(tmp_path, kind)
    ours = load_pretrained(str(tmp_path)).eval()([["a", "cats", "sleep"], ["cat"]])
    theirs = reference(torch.tensor([[0, 5, 6, 7, 8, 2]])).last_hidden_state[0]
    expected = torch.stack([theirs[1], (theirs[2] + theirs[3]) / 2, theirs[4]])
    torch.testing.assert_close(ours[0], expected, atol=1e-4, rtol=1e-4)
    assert not ours[1, 1:].any()


def test_quantising_and_back_stays_close(encoder):
    words = [["a", "cats", "sleep"]]
    frozen = encoder.frozen_copy()
    for copy in (frozen, frozen.trainable_copy().eval()):
        torch.testing.assert_close(copy(words), encoder(words), atol=0.15, rtol=0)


def test_every_word_has_a_piece_and_the_sentence_fits(encoder):
    words = ["cat" + "s" * 500] * 9 + ["\u200b"]
    pieces = encoder.splitter.split(words)
    assert all(pieces) and sum(map(len, pieces)) <= 20
    assert encoder([words]).shape == (1, 10, 32)


def test_quotes_of_any_shape_are_one_piece(encoder):
    assert encoder.splitter.split(["“", "”", "``", "''", '"']) == [[9]] * 5


def test_other_architectures_and_missing_files_are_named(tmp_path, save_checkpoint):
    save_checkpoint(tmp_path, "bert")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(ModelError, match="gpt2.*not a supported"):
        load_pretrained(str(tmp_path))
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(ModelError, match="tokenizer.json"):
        load_pretrained(str(tmp_path))
