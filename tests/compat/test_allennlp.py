import json

import pytest

from spacy_ssprpn.compat.allennlp import Predictor, load_archive, load_predictor, pretrained
from spacy_ssprpn.errors import InputError, ModelError, SettingError


@pytest.fixture(scope="module")
def predictor():
    return Predictor()


def test_the_output_has_allennlps_shape(predictor):
    assert predictor.predict(sentence="Ann  wrote\nthe letter.") == {
        "verbs": [
            {
                "verb": "wrote",
                "description": "[ARG0: Ann] [V: wrote] [ARG1: the letter] .",
                "tags": ["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O"],
            }
        ],
        "words": ["Ann", "wrote", "the", "letter", "."],
    }


def test_all_calls_agree(predictor):
    sentences = ["She has left .", "", "Good morning", "We ate . They left ."]
    batch = predictor.predict_batch_json([{"sentence": each} for each in sentences])
    assert batch == [predictor.predict_json({"sentence": each}) for each in sentences]
    assert batch == [predictor.predict_tokenized(each.split()) for each in sentences]
    assert batch[1:3] == [{"verbs": [], "words": []}, {"verbs": [], "words": ["Good", "morning"]}]
    assert [len(entry["tags"]) for entry in batch[3]["verbs"]] == [6, 6]
    assert json.loads(predictor.dump_line(batch[0])) == batch[0]
    assert predictor.predict_batch_json([]) == []


def test_verbs_auxiliaries_and_modals_have_entries_and_nouns_do_not(predictor):
    verbs = predictor.predict("She could have made the decision.")["verbs"]
    assert [entry["verb"] for entry in verbs] == ["could", "have", "made"]
    assert set(verbs[0]["tags"]) == {"O", "B-V"}


def test_callers_can_name_predicates(predictor):
    words = ["They", "announced", "the", "destruction", "of", "the", "table"]
    verbs = predictor.predict_tokenized(words, predicates=[6, 3])["verbs"]
    assert [entry["tags"].index("B-V") for entry in verbs] == [3, 6]
    assert predictor.predict_json({"sentence": "We ate.", "predicates": []})["verbs"] == []


def test_blank_tokens_keep_their_place(predictor):
    words = ["", "Ann", "wrote", "the", "\n", "letter"]
    result = predictor.predict_tokenized(words)
    assert result["words"] == words
    assert result["verbs"][0]["tags"] == ["O", "B-ARG0", "B-V", "B-ARG1", "I-ARG1", "I-ARG1"]


def test_neighbouring_spans_of_one_label_stay_apart():
    tags = ["B-ARGM-TMP", "B-ARGM-TMP", "I-ARGM-TMP", "O"]
    assert Predictor.make_srl_string(list("abcd"), tags) == "[ARGM-TMP: a] [ARGM-TMP: b c] d"


def test_bad_requests_are_named(predictor):
    with pytest.raises(InputError, match="Input 1"):
        predictor.predict_batch_json([{"sentence": "Hi"}, {"text": "Hi"}])
    with pytest.raises(InputError, match="Predicate -1"):
        predictor.predict("We ate", predicates=[-1])
    with pytest.raises(InputError, match="list of words"):
        predictor.predict_tokenized("We ate")


def test_an_allennlp_archive_stands_for_the_bundled_model(predictor):
    with pytest.warns(UserWarning, match="is not read"):
        loaded = Predictor.from_path("models/bert-base-srl-2020.11.19.tar.gz", cuda_device=-1)
    assert loaded.predict("We ate.") == predictor.predict("We ate.")
    assert load_predictor("structured-prediction-srl-bert").nlp.pipe_names == loaded.nlp.pipe_names


def test_other_models_are_refused(tmp_path):
    with pytest.raises(SettingError, match="coref"):
        load_predictor("coref-spanbert")
    with pytest.raises(SettingError, match="coref"):
        Predictor.from_path("model.tar.gz", "coreference_resolution")
    for own in ("my-own-run/model.tar.gz", "srl-pt_bertimbau-base.tar.gz", "bert-base-srl.tgz"):
        with pytest.raises(SettingError, match="archives cannot be read"):
            Predictor.from_path(own)
    with pytest.raises(SettingError, match="not a model"):
        pretrained.load_predictor("portuguese-srl")
    with pytest.raises(ModelError, match="cannot load"):
        Predictor.from_path(tmp_path / "missing")


def test_open_information_extraction_leaves_out_auxiliaries():
    with pytest.warns(UserWarning, match="is not read"):
        archive = load_archive("openie-model.2020.03.26.tar.gz")
    sentence = "Ann has picked up the letter."
    roles = Predictor.from_archive(archive, "semantic_role_labeling").predict(sentence)
    assert [entry["verb"] for entry in roles["verbs"]] == ["has", "picked"]
    (entry,) = Predictor.from_archive(archive, "open-information-extraction").predict(sentence)[
        "verbs"
    ]
    assert entry["description"] == "[ARG0: Ann] has [V: picked up] [ARG1: the letter] ."
    assert (entry["verb"], entry["tags"][2:4]) == ("picked up", ["B-V", "I-V"])
