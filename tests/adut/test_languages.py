"""Outside English, none of the bundled parser, profile and lexicon has a say."""

from pathlib import Path

import pytest
import spacy

from spacy_ssprpn.errors import SettingError

OWN_PARSER = str(Path(__file__).parents[1] / "stored" / "pipeline-1")
PHRASES = {"transformations": ["phrases"], "filtered": False}


def _tag(words):
    return [["B-ARG0", "B-V", "B-ARG5"]]


spacy.registry.misc.register("tests.three_tags", func=lambda: _tag)


def pipeline(lang, **config):
    nlp = spacy.blank(lang)
    base = {"@misc": "spacy_ssprpn.BioLabeller.v1", "tagger": {"@misc": "tests.three_tags"}}
    nlp.add_pipe("adut_srl", config={"base": base, **config})
    return nlp


def test_a_german_base_answers_alone_also_once_saved(tmp_path):
    english = pipeline("en", transformations=[])("Anna sang Lieder")
    assert str(english._.frames[0]) == "sing.XX(ARG0='Anna')"
    pipeline("de").to_disk(tmp_path)
    assert not list(tmp_path.rglob("*.safetensors"))
    for nlp in (pipeline("de"), spacy.load(tmp_path)):
        assert str(nlp("Anna sang Lieder")._.frames[0]) == "sang.XX(ARG0='Anna', ARG5='Lieder')"
        engine = nlp.get_pipe("adut_srl").engine
        assert not engine.transformations and not engine.profile.verbs


@pytest.mark.parametrize(
    ("config", "problem"),
    [({"transformations": ["split"]}, "profile.*English"), (PHRASES, "parser is English")],
)
def test_transformations_ask_for_what_they_need(config, problem):
    with pytest.raises(SettingError, match=problem):
        pipeline("de", **config)("Anna sang Lieder")


def test_the_user_s_parser_is_the_only_analysis():
    nlp = pipeline("de", parsers=[OWN_PARSER], **PHRASES)
    explanation = nlp.get_pipe("adut_srl").explain(nlp("Anna sang Lieder")._.frames[0])
    assert [attempt.weight for attempt in explanation.attempts] == [1]
