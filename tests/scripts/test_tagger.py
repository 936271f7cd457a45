from itertools import product

import numpy as np
import pytest
import torch

from scripts.adut.tagger import BioTagger, train_tagger
from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence

TAGS = ["B-A", "B-V", "I-A", "O"]


def test_the_best_path_is_the_best_valid_one():
    logits = np.random.default_rng(0).normal(size=(20, 4, len(TAGS)))
    valid = [
        path
        for path in product(range(len(TAGS)), repeat=4)
        if all(tag != 2 or before in (0, 2) for before, tag in zip((3, *path), path, strict=False))
    ]
    best = [max(valid, key=lambda path: row[range(4), path].sum()) for row in logits]
    assert list(map(tuple, BioTagger([], TAGS)._best_paths(logits))) == best


def test_it_learns_a_sentence_and_keeps_it_in_a_file(tmp_path):
    words, path = ("Ann", "fed", "the", "cat"), tmp_path / "tagger.safetensors"
    frame = Frame(1, "feed.01", (Argument(0, 1, "ARG0"), Argument(2, 4, "ARG2")))
    train_tagger([Sentence(words, None, (frame,))] * 2, 25, torch.device("cpu"), str).save(path)
    assert BioTagger.load(path).predict_tokenized(list(words))["verbs"] == [
        {"verb": "fed", "tags": ["B-ARG0", "B-V", "B-ARG2", "I-ARG2"]}
    ]
    path.write_bytes(b"junk")
    with pytest.raises(ModelError, match="train-tagger"):
        BioTagger.load(path)
