import json
from dataclasses import replace
from itertools import combinations

import pytest
from spacy.pipeline import merge_entities
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_ssprpn import register_extensions
from spacy_ssprpn.annotations.plain_data import make_doc, read_sentences, write_spelling
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.errors import AnnotationError
from spacy_ssprpn.structures.frames import Argument, Frame


@pytest.fixture
def sentences(toy_treebank):
    register_extensions()
    first = toy_treebank[0]
    functions, probabilities = ((), ("SBJ",), (), ("DTV",)), (1.0, 0.5, 0.25, 0.75)
    tree = replace(first.tree, functions=functions, probabilities=probabilities)
    return [replace(first, tree=tree), *toy_treebank[1:]]


def merged(sentence, *extents):
    doc = make_doc(Vocab(), [sentence])
    for start, end in extents:
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[start:end])
    return doc


def test_merged_entities_keep_everything(sentences):
    doc = make_doc(Vocab(), sentences)
    doc.ents = [Span(doc, 2, 5, "CAT")]
    first, *rest = read_sentences(Doc(Vocab()).from_bytes(merge_entities(doc).to_bytes()))
    assert first.words == ("Ann", "fed", "the old cat", ".")
    assert first.tree.tags == ("NNP", "VBD", "NN", ".")
    assert first.tree.brackets == ((0, 4, "S"), (0, 1, "NP"), (1, 3, "VP"), (2, 3, "NP"))
    assert (first.tree.functions[3], first.tree.probabilities[3]) == (("DTV",), 0.75)
    assert first.frames[0].arguments[1] == Argument(2, 3, "ARG2")
    assert rest == sentences[1:]


def test_two_merges_equal_one(sentences):
    twice, once = merged(sentences[0], (3, 5), (2, 4)), merged(sentences[0], (2, 5))
    assert read_sentences(twice) == read_sentences(once)


def test_what_lies_inside_a_merged_word_goes(sentences):
    (sentence,) = read_sentences(merged(sentences[1], (3, 6)))
    assert [label for *_, label in sentence.tree.brackets] == ["S", "NP", "VP", "S", "VP", "VP"]
    assert sentence.frames[1] == Frame(3, "give_up.07", (Argument(0, 1, "ARG0"),))


def test_one_word_has_one_frame(sentences):
    (sentence,) = read_sentences(merged(sentences[1], (1, 6)))
    assert [frame.roleset for frame in sentence.frames] == ["give_up.07"]


def test_an_argument_grows_to_its_merged_word(sentences):
    frames = (Frame(1, "feed.01", (Argument(4, 5, "ARG2"),)),)
    doc = merged(replace(sentences[0], frames=frames), (2, 5))
    assert doc._.frames[0].arguments[0].span.text == "the old cat"


def test_a_crossing_merge_drops_only_what_it_crosses(sentences):
    (sentence,) = read_sentences(merged(sentences[0], (1, 3)))
    assert sentence.tree.brackets == ((0, 5, "S"), (0, 1, "NP"), (1, 4, "VP"))
    assert sentence.frames[0].arguments == (Argument(0, 1, "ARG0"), Argument(2, 4, "ARG2"))


@pytest.mark.parametrize("number", [0, 1])
def test_no_merge_changes_the_events(sentences, number):
    sentence = sentences[number]
    plain = merged(sentence)
    for start, end in combinations(range(len(sentence) + 1), 2):
        doc = merged(sentence, (start, end))
        for each in doc, Doc(Vocab()).from_json(json.loads(json.dumps(doc.to_json(["ssprpn"])))):
            assert each._.events == plain._.events and each._.triples == plain._.triples
            assert [e.to_dict() for e in each._.events] == [e.to_dict() for e in plain._.events]


def test_the_rules_read_the_intended_words(sentences):
    doc = merged(replace(sentences[0], words=("Ann", "fde", "the", "old", "cat", ".")))
    write_spelling(*marked_sentences(doc[:]), sentences[0].words)
    for each in doc, Doc(Vocab()).from_json(json.loads(json.dumps(doc.to_json(["ssprpn"])))):
        (event,) = each._.events
        assert (event.predicate.text, event.lemma) == ("fde", "feed")


def test_results_survive_json(sentences):
    frames = (Frame(1, "feed.09", (), (), 0.25, (("ARG0", "keeper"),)),)
    sentences.append(replace(sentences[0], tree=None, frames=frames, all_predicates=False))
    data = json.dumps(make_doc(Vocab(), sentences).to_json(underscore=["ssprpn"]))
    found = read_sentences(Doc(Vocab()).from_json(json.loads(data)))
    assert found == sentences
    assert found[0].tree.probabilities == sentences[0].tree.probabilities


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"version": 3}, "Upgrade"),
        ({"sentences": []}, "other words"),
        ({"sentences": 1}, "no value"),
    ],
)
def test_other_json_is_refused(sentences, change, cause):
    doc = make_doc(Vocab(), sentences)
    with pytest.raises(AnnotationError, match=cause):
        doc._.ssprpn = doc._.ssprpn | change
