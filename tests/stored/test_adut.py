"""Pipelines and profiles that earlier releases wrote. Never rewrite an old one."""

from pathlib import Path

import pytest
import spacy

from spacy_ssprpn.adut.bases import BioLabeller
from spacy_ssprpn.adut.engine import Adut
from spacy_ssprpn.adut.profile import Profile
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.lexicon.lookups import bundled_lexicon
from spacy_ssprpn.structures.trees import Bracket, Tree

HERE = Path(__file__).parent
spacy.registry.misc.register("tests.stored_tagger", func=lambda: lambda words: [["B-ARG0", "B-V"]])
TAGGER = {"@misc": "spacy_ssprpn.BioLabeller.v1", "tagger": {"@misc": "tests.stored_tagger"}}


def test_adut_of_format_1_keeps_its_own_parts_also_when_saved_again(tmp_path):
    """It is German, and its lexicon gives "give" no ARG0."""
    spacy.load(HERE / "pipeline-adut-1").to_disk(tmp_path)
    for nlp in map(spacy.load, (HERE / "pipeline-adut-1", tmp_path)):
        frames = nlp("They want to give it up")._.frames
        assert list(map(str, frames)) == [
            "want.01(ARG0='They', ARG1='to give it up')",
            "give_up.07(ARG0='They', ARG1='it')",
        ]
        assert "ARG0" not in nlp.get_pipe("adut_srl").engine.lexicon.core_roles("give_up.07")
        attempts = nlp.get_pipe("adut_srl").explain(frames[0]).attempts
        assert [(a.transformation, a.weight) for a in attempts] == [("phrases", 0.5)]


@pytest.mark.parametrize(("folder", "roleset"), [("adut-2", "glarp.XX"), ("adut-3", "glorp.XX")])
def test_adut_of_format_2_does_not_respell_and_format_3_has_its_own_words(folder, roleset):
    """The text that the spelling tables of format 3 were counted on is "They glorp"."""
    nlp = spacy.blank("en")
    nlp.add_pipe("adut_srl", config={"base": TAGGER}).from_disk(HERE / folder)
    assert str(nlp("They glarp")._.frames[0]) == f"{roleset}(ARG0='They')"


@pytest.mark.parametrize(
    ("folder", "more", "trust"),
    [("profile-2", {}, (0, 0)), ("profile-2", {"trust": 2.0}, (2, 2)), ("profile-3", {}, (0.1, 4))],
)
def test_a_profile_of_format_2_or_3_still_mends_a_tag(folder, more, trust):
    profile = Profile.from_folder(HERE / folder)
    if more:  # as in a pipeline saved with the bundled profile for tags
        tuning = profile.table("tuning")
        profile = profile.with_tables(tuning=tuning | {"pooling": tuning["pooling"] | more})
    words = ("Ann", "fed", "the", "old", "cat", ".")
    phrases = (0, 6, "S"), (0, 1, "NP"), (1, 5, "VP"), (2, 5, "NP")
    tree = Tree(("NNP", "VBD", "DT", "JJ", "NN", "."), tuple(map(Bracket._make, phrases)))
    base = BioLabeller(
        lambda words: [["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O", "O"][: len(words)]]
    )
    adut = Adut(base, bundled_lexicon(), profile, filtered=False)
    (polls,) = adut.poll([Query(words)], lambda indices: [[tree]])
    assert polls[0].tried == ["phrases", "skeleton"]
    assert trust[0] <= polls[0].trust <= trust[1]
    arguments = adut.decide(polls)[0].arguments
    assert [each[:3] for each in arguments] == [(0, 1, "ARG0"), (2, 5, "ARG1")]
    assert min(each.score for each in arguments) > 0.7
