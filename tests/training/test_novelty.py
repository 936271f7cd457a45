from dataclasses import replace

import pytest

from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Bracket, Tree
from spacy_ssprpn.training.finetuning.novelty import PHRASE, ROLE, ROLESET, TAG, UNSURE, Novelty

KNOWN = {TAG: {"N", "V"}, PHRASE: {"S"}, ROLESET: {"run.01", "see.01"}, ROLE: {"ARG0"}}


def tagged(text):
    words, tags = zip(*(token.split("/") for token in text.split()), strict=True)
    return Sentence(words, Tree(tags, (Bracket(0, len(words), "S"),)))


def novelty(text):
    return Novelty([tagged(text)], [tagged(text.replace("NEW", "N"))], KNOWN)


@pytest.mark.parametrize(
    "corrected, unsure",
    [
        ("cat/N dog/N", []),
        ("Cat/NEW cat/NEW dog/N hen/N", ["cat"]),  # a few words have the new tag
        ("cat/NEW ox/NEW dog/N hen/N", ["cat", "pig"]),  # each example is another word
        ("cat/NEW cat/NEW dog/N", ["cat", "pig"]),  # the old tag has mostly gone
    ],
)
def test_rehearsal_is_silent_where_a_new_tag_might_belong(corrected, unsure):
    found = novelty(corrected).without_old_labels(tagged("cat/N pig/N cat/V"))
    assert [w for w, tag in zip(found.words, found.tree.tags, strict=True) if not tag] == unsure


def test_senses_roles_and_phrases_are_displaced_too():
    def analysis(word, phrase, roleset, role):
        tree = Tree(("N", "V"), (Bracket(0, 2, phrase),))
        return Sentence(("it", word), tree, (Frame(1, roleset, (Argument(0, 1, role),)),))

    old = analysis("ran", "S", "run.01", "ARG0")
    found = Novelty([analysis("ran", "IP", "run.77", "AGENT")], [old], KNOWN)
    rehearsed = replace(old, words=("it", "runs"))
    assert found.without_old_labels(rehearsed) == analysis("runs", UNSURE, UNSURE, UNSURE)
    assert found.without_old_labels(analysis("saw", "S", "see.01", "ARG0")).frames[0].roleset
    assert len(found.sentences) == 1 and not Novelty([old], [old], KNOWN).sentences


def test_only_words_that_always_have_the_new_tag_are_transplanted():
    found = novelty("Cat/NEW bank/NEW bank/N dog/N hen/N ox/N")
    made = found.transplants([tagged("see/V pig/N")], 5)
    assert made == [tagged("see/V Cat/NEW")] * 5
    assert found.transplants([tagged("see/V")], 5) == []
