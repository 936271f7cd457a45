import json
from dataclasses import replace

import pytest
from spacy.vocab import Vocab

from spacy_ssprpn.annotations.plain_data import make_doc
from spacy_ssprpn.annotations.readers.records import numbered_records
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.output.records import to_record


def read_records(path):
    return (sentence for _, sentence in numbered_records(path))


@pytest.fixture
def corrected(write, toy_treebank):
    """The record of "Ann fed the old cat .", read back after a change."""

    def read(change):
        record = to_record(make_doc(Vocab(), toy_treebank[:1]))
        change(record["sentences"][0])
        (sentence,) = read_records(write("\n" + json.dumps(record)))
        return sentence

    return read


def test_records_come_back_whole(write, toy_treebank):
    first = toy_treebank[0]
    tree = replace(
        first.tree, functions=((), ("SBJ",), (), ("TMP", "CLR")), probabilities=(1, 0.5, 0.25, 0.75)
    )
    frame = replace(first.frames[0], factuality=0.5, names=(("ARG0", "cook"),))
    sentences = [
        replace(first, tree=tree, frames=(frame,)),
        *toy_treebank,
        replace(first, tree=None, frames=None),
    ]
    found = list(read_records(write(json.dumps(to_record(make_doc(Vocab(), sentences))))))
    assert found == sentences
    assert found[0].tree.probabilities == tree.probabilities


def test_either_form_of_the_tree_can_be_corrected(corrected):
    def in_brackets(sentence):
        sentence["tree"] = sentence["tree"].replace("(NP (NNP", "(NX-SBJ (NNP")
        del sentence["constituents"]

    def in_list(sentence):
        sentence["constituents"][1]["label"] = "NX-SBJ"
        del sentence["tree"]

    tree = corrected(in_brackets).tree
    assert (tree.brackets[1], tree.functions[1]) == ((0, 1, "NX"), ("SBJ",))
    assert corrected(in_list).tree == tree


def test_markup_and_a_users_own_keys_are_passed_over(write):
    token = {"start": 3, "end": 10, "word": "A&B", "_checked": True}
    record = {"text": "<b>A&amp;B", "markup": [{"start": 0, "end": 3}], "by": "me"}
    (sentence,) = read_records(write(json.dumps(record | {"sentences": [{"tokens": [token]}]})))
    assert sentence.words == ("A&B",)


def argument(sentence):
    return sentence["frames"][0]["arguments"][1]


def test_roles_can_be_corrected(corrected):
    sentence = corrected(lambda s: argument(s).update(label="ARG1", start=12.0, text="old cat"))
    assert sentence.frames[0].arguments[1][:3] == (3, 5, "ARG1")


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda s: s.update(tree=s["tree"].replace("VP", "XP")), "did not correct"),
        (lambda s: s["tokens"][0].update(tag="NN"), "did not correct"),
        (lambda s: s.update(tree=s["tree"].replace("Ann", "Bob")), "differ from the tokens"),
        (lambda s: s.update(tree=s["tree"][:-1]), "every bracket closed"),
        (lambda s: s["constituents"].append({"label": "X", "start": 0, "end": 7}), "cross"),
        (lambda s: argument(s).update(text="old cat"), "not 'old cat'"),
        (lambda s: argument(s).update(start=9, text="he old cat"), "not whole tokens"),
        (lambda s: argument(s).update(start=4, text="fed the old cat"), "overlap"),
        (lambda s: s["frames"].append(s["frames"][0]), "same predicate"),
        (lambda s: argument(s).update(score=float("nan")), "from 0 to 1"),
        (lambda s: s.update(tokens=[1]), "wrong type"),
        (lambda s: argument(s).update(role="ARG1"), 'unknown key "role"'),
        (lambda s: s.update(text="Ann fed the dog."), "differs from its tokens"),
    ],
)
def test_a_correction_is_never_passed_over(corrected, change, cause):
    with pytest.raises(InputError, match=f"corpus:2: sentence 1: .*{cause}"):
        corrected(change)


@pytest.mark.parametrize(
    "line, cause",
    [
        ('{"text": "Hi."}', '"sentences" is missing'),
        ('{"version": 99}', "upgrade"),
        ('{"text": "", "sentences": [{"tokens": [], "frame": []}]}', "did you mean frames"),
        ('{"text": "", "sentences": [], "frames": []}', "belongs inside"),
        ('{"text": "Hi", "sentences": []}', "'Hi' of .text. is in no token"),
        ('{"text": "a b", "sentences": [{"tokens": [{"start": 0, "end": 1}]}]}', "'b' of"),
        ('{"text": "a", "text": "", "sentences": []}', '"text" twice'),
    ],
)
def test_other_json_is_refused(write, line, cause):
    with pytest.raises(InputError, match=cause):
        list(read_records(write(line)))
