from dataclasses import replace

import pytest
import spacy

from spacy_ssprpn import register_extensions
from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.annotations.plain_data import make_doc, read_sentences
from spacy_ssprpn.annotations.readers.labels import ROLE, ROLESET, TAG, Label
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.training.finetuning.corrections import (
    count_new_labels,
    describe_label_scores,
    teach_role_names,
)
from spacy_ssprpn.training.finetuning.run import fine_tune


def test_only_labels_that_the_models_lack_are_new(toy_treebank):
    known = {ROLE: {"ARG0", "ARG1"}, ROLESET: {"feed.01", "want.01", "sleep.01"}}
    assert count_new_labels(toy_treebank + toy_treebank[:1], known) == {
        (ROLE, "ARG2"): 2,
        (ROLE, "ARGM-TMP"): 1,
        (ROLESET, "give_up.07"): 1,
    }


def test_each_new_label_is_scored_where_its_layer_is_annotated(toy_treebank):
    first = toy_treebank[0]
    guess = replace(first, tree=replace(first.tree, tags=("NNP", "NNP", *first.tree.tags[2:])))
    gold = [first, replace(first, tree=None)]
    assert [*describe_label_scores([Label(TAG, "NNP"), Label(TAG, "VBD")], gold, [guess] * 2)] == [
        "  tag NNP: precision 50.0 (1 of 2), recall 100.0 (1 of 1)",
        "  tag VBD: precision unknown (no cases), recall 0.0 (0 of 1)",
    ]


def test_role_names_are_saved_with_the_pipeline(toy_treebank, tmp_path):
    nlp = spacy.blank("en")
    teach_role_names(nlp, {"feed.01": {"ARG0": "cook"}})
    teach_role_names(nlp, {"feed.01": {"ARG2": "guest"}})
    nlp.to_disk(tmp_path)
    (sentence,) = read_sentences(make_doc(spacy.load(tmp_path).vocab, toy_treebank[:1]))
    assert dict(sentence.frames[0].names) == {"ARG0": "cook", "ARG2": "guest"}


def test_a_typo_stops_fine_tuning_before_it_starts(toy_treebank, tmp_path):
    first = toy_treebank[0]
    mistyped = replace(first, frames=(replace(first.frames[0], roleset="feed.1"),))
    write_corpus(tmp_path / "a.spacy", [[first, mistyped]])
    with pytest.raises(InputError, match=r"a.spacy: sentence 2: .*did you mean feed.01\?"):
        fine_tune(tmp_path / "a.spacy", tmp_path / "tuned", print, device="cpu")
    assert not (tmp_path / "tuned").exists()


def test_a_new_sense_has_its_lemmas_role_names_unless_it_is_given_others(toy_treebank):
    nlp, first = spacy.blank("en"), toy_treebank[0]
    register_extensions()
    teach_role_names(nlp, {"feed.77": {"ARG0": "cook"}})
    taught = replace(first, frames=(replace(first.frames[0], roleset="feed.77"),))
    old, new = (
        [a.name for a in f.arguments] for f in make_doc(nlp.vocab, [first, taught])._.frames
    )
    assert old[1] and new == ["cook", old[1]]
