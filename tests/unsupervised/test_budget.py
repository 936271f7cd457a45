import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.unsupervised.run.budget import most_words, with_epochs
from spacy_ssprpn.unsupervised.run.config import RunConfig
from spacy_ssprpn.unsupervised.text.corpus import TextSettings, write_text


def config(minutes):
    def wish(words, speed):
        return {"training": {"epochs": {"words": words, "speed": speed}}}

    teachers = {
        "small": {"copies": 3, "kind": wish(1_000_000, 5000)},
        "large": {"kind": wish(2_000_000, 2000)},
        "fixed": {"kind": {"epochs": 7}},
    }
    budget = {"minutes": minutes}
    return {"run": {}, "budget": budget, "teachers": teachers, "student": wish(600_000, 500)}


def epochs(minutes, words):
    planned = with_epochs(config(minutes), words)
    assert planned["teachers"]["fixed"]["kind"]["epochs"] == 7
    blocks = [planned["teachers"]["small"]["kind"], planned["teachers"]["large"]["kind"]]
    return [block["training"]["epochs"] for block in (*blocks, planned["student"])]


def test_a_smaller_text_gets_more_epochs_up_to_a_limit():
    assert epochs(600, 200_000) == [5, 10, 3]
    assert epochs(600, 1_000_000) == [1, 2, 1]
    assert epochs(600, 1000) == [30, 30, 30]


def test_a_short_budget_scales_the_teachers_alike():
    assert epochs(15, 200_000)[:2] == [3, 6]


@given(st.floats(5, 120), st.floats(0.05, 1))
def test_the_plan_fits_the_budget(minutes, share):
    words = int(share * most_words(config(minutes)))
    small, large, student = epochs(minutes, words)
    seconds = words * (3 * (small + 1) / 5000 + (large + 1) / 2000 + student / 500)
    assert min(small, large) >= 1 and student > 0
    assert seconds <= 2 * 60 * minutes


def test_too_large_a_text_is_sampled_from_start_to_end(tmp_path):
    sentences = [["word", str(number)] for number in range(1000)]
    text = write_text(tmp_path, sentences, TextSettings(min_words=1), most_words=200)
    assert (text.stats.words, text.stats.unused) == (200, 900)
    assert [int(line.tokens[1]) // 10 for line in text] == list(range(100))


def test_a_preset_changes_the_one_that_it_extends(presets, tmp_path):
    child = tmp_path / "child.cfg"
    child.write_bytes(
        f'\ufeff[run]\r\nextends = "{(presets / "japanese.cfg").as_posix()}"\r\n\r\n'
        '[student.encoder]\r\n@architectures = "spacy_ssprpn.ConvolutionEncoder.v1"\r\n'.encode()
    )
    found, base = (
        RunConfig("vote", path, {}).settings for path in (child, presets / "two-cores.cfg")
    )
    assert (found.text.lang, list(found.report["test"])) == ("ja", ["Keyaki test"])
    assert found.teachers == base.teachers
    assert found.student.encoder == {"@architectures": "spacy_ssprpn.ConvolutionEncoder.v1"}


@pytest.mark.parametrize(
    ("parent", "error", "message"),
    [("own.cfg", SettingError, "leads back"), ("absent.cfg", InputError, "which .*own.cfg")],
)
def test_a_bad_parent_is_named(tmp_path, parent, error, message):
    (tmp_path / "own.cfg").write_text(f'[run]\nextends = "{parent}"\n')
    with pytest.raises(error, match=message):
        RunConfig("vote", tmp_path / "own.cfg", {})


@pytest.mark.parametrize(
    "override",
    [{"budget.minutes": 0}, {"student.training.epochs": {"words": 5}}, {"budget.hours": 1}],
)
def test_a_bad_budget_is_refused(presets, override):
    with pytest.raises(SettingError, match="minutes|speed|hours"):
        RunConfig("vote", presets / "two-cores.cfg", override)
