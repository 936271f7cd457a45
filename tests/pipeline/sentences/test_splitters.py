import json
import pickle
from pathlib import Path

import pytest
import spacy

from spacy_ssprpn.annotations.sentences import TokenTable
from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.pipeline.sentences.splitters import RULES, LearnedSplitter, read_splitter

STORED = Path(__file__).parents[2] / "stored"
# The rules find one sentence here, and the model two.
TEXT = "Basic Usage\nThe tool reads two files."


def count(nlp):
    return len(list(nlp(TEXT).sents))


@pytest.mark.parametrize("name", ["ss_prpn_parser", "role_labeller", "adut_srl"])
def test_each_component_uses_the_model_and_saves_what_it_uses(name):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(name)
    assert count(nlp) == 2
    learned = pipe.to_bytes()
    pipe.splitter = RULES
    rules = pipe.to_bytes()
    pipe.from_bytes(learned)
    assert count(nlp) == 2
    pipe.from_bytes(rules)
    assert count(nlp) == 1


def test_a_pipeline_saved_without_a_model_keeps_the_rules(tmp_path):
    nlp = spacy.load(STORED / "pipeline-1")
    assert count(nlp) == 1
    nlp.get_pipe("ss_prpn_parser").splitter = LearnedSplitter()
    nlp.to_disk(tmp_path)
    assert count(spacy.load(tmp_path)) == 2
    spacy.load(STORED / "pipeline-1").to_disk(tmp_path)
    assert count(spacy.load(tmp_path)) == 1


def test_other_languages_keep_the_rules():
    assert spacy.blank("de").add_pipe("ss_prpn_parser").splitter is RULES


def test_a_splitter_that_has_run_can_be_pickled():
    splitter = read_splitter(LearnedSplitter().to_files(), "files")
    tables = [TokenTable.of(spacy.blank("en")(TEXT))]
    assert splitter.starts(tables) == pickle.loads(pickle.dumps(splitter)).starts(tables) == [[3]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"boundaries.safetensors": b"other"}, "wrong checksum"),
        ({"boundaries.safetensors": None}, "lacks 'boundaries.safetensors'"),
        ({"boundaries.json": None}, "lacks 'boundaries.json'"),
        ({"boundaries.json": b"{"}, "corrupt"),
        ({"boundaries.json": json.dumps({"format": 99}).encode()}, "Upgrade"),
    ],
)
def test_damaged_or_newer_files_are_refused(change, message):
    files = {k: v for k, v in (LearnedSplitter().to_files() | change).items() if v}
    with pytest.raises(ModelError, match=message):
        read_splitter(files, "the folder")
