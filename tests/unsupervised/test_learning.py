"""`learn` on each kind of input, and `choose-trees`."""

import json
from types import SimpleNamespace

import pytest
import spacy
from typer.testing import CliRunner

from spacy_ssprpn.annotations.printing.brackets import bracket_string
from spacy_ssprpn.annotations.readers.brackets import read_trees
from spacy_ssprpn.cli.unsupervised import app
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.pipeline.sentences.languages import check_finds_words
from spacy_ssprpn.unsupervised.records import write_records
from spacy_ssprpn.unsupervised.run.config import RunConfig
from spacy_ssprpn.unsupervised.text.corpus import TextSettings, write_text
from spacy_ssprpn.unsupervised.vote.choice import choose_lines

SCRATCH = "--from-scratch"


@pytest.fixture
def trees(tmp_path, toy_language):
    def write(count):
        path = tmp_path / "gold" / "trees.mrg"
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(bracket_string(s.words, s.tree) for s in toy_language[:count]))
        return path

    return write


def parser_in(folder):
    return spacy.load(folder).get_pipe("ss_prpn_parser")


def test_from_text_to_chosen_trees_to_labels(taught, tmp_path):
    taught("learn", SCRATCH, "-o", tmp_path / "raw")
    assert parser_in(tmp_path / "raw").labels == ("X",)
    assert "already has" in taught("learn", SCRATCH, "-o", tmp_path / "raw")

    chosen = tmp_path / "chosen.mrg"
    taught("choose-trees", "-o", chosen, "--count", 7)
    guesses = list(read_trees(chosen))
    words = [guess.words for guess in guesses]
    text = {tuple(json.loads(line)) for line in (taught.folder / "text.jsonl").open()}
    assert len(text.intersection(words)) == 7
    assert [guess.tree for guess in guesses] == parser_in(tmp_path / "raw").network.parse(words)

    chosen.write_text(chosen.read_text().replace("(X (X", "(NP (X"))
    with pytest.raises(SettingError, match="--overwrite"):
        taught("choose-trees", "-o", chosen)
    with pytest.raises(SettingError, match="cannot be a .csv file"):
        taught("choose-trees", "-o", tmp_path / "chosen.csv")
    arguments = ["learn", str(taught.folder), f"--trees={chosen}", f"--output={tmp_path / 'few'}"]
    output = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    assert "0 of 3 teachers" in output and "7 trees, round 1" in output
    assert "NP" in parser_in(tmp_path / "few").labels


@pytest.mark.parametrize(("count", "options"), [(100, []), (10, ["--lang", "de"])])
def test_a_treebank_or_trees_without_text_need_no_teachers(smoke, tmp_path, trees, count, options):
    run = smoke(tmp_path / "run")
    run("learn", SCRATCH, "--trees", trees(count).parent, "-o", tmp_path / "model", *options)
    assert {"S", "NP", "VP"} <= set(parser_in(tmp_path / "model").labels)
    assert spacy.load(tmp_path / "model").lang == ("de" if options else "en")
    assert not run.trees()


def test_a_pretrained_student_is_saved_in_int8_and_reported_apart(
    taught, smoke, tmp_path, trees, save_checkpoint
):
    pytest.importorskip("matplotlib")
    save_checkpoint(tmp_path / "encoder")
    config = tmp_path / "own.cfg"
    config.write_text(
        f'[run]\nextends = "{taught.config.as_posix()}"\n[pretrained]\n[pretrained.student]\n'
        'training = {"epochs": 0.5, "rate": 0.01}\n[pretrained.student.encoder]\n'
        '@architectures = "spacy_ssprpn.TransformerEncoder.v1"\n'
        f'name = "{(tmp_path / "encoder").as_posix()}"\nvocabulary_size = 8\n'
        "[pretrained.attention]\nname = ${pretrained.student.encoder.name}\nweight = 100\n"
        "training_weight = 1\nclasses = [3]\n"
    )
    run, before = smoke(taught.folder, config), taught.trees()
    run("learn", "--trees", trees(10), "-o", tmp_path / "model")
    (guided,) = run.trees().keys() - before.keys()
    assert guided.startswith("pcfg") and run.trees()[guided] not in before.values()
    parser = parser_in(tmp_path / "model")
    assert parser.network.encoder.frozen and "NP" in parser.labels
    assert parser.network.encoder.shape.pieces == 8
    for wanted in (False, True):
        settings = ["report.seeds=1", f"report.with_pretrained={json.dumps(wanted)}"]
        run("unsupervised-report", "-o", tmp_path / "report", "--overwrite", settings=settings)
        table = (tmp_path / "report" / "report.md").read_text()
        assert "own: chosen trees" in table and "cut at punctuation" in table
        assert ("own: pretrained, chosen trees" in table) == wanted
    with pytest.raises(SettingError, match=r"Set pretrained\.student\.decoder"):
        run("learn", "-o", tmp_path / "other", settings=["student.decoder=gap"])


def test_a_config_of_the_first_release_keeps_its_pretrained_student(presets, tmp_path):
    old = '\n[report.pretrained]\ntraining = {"epochs": 5, "rate": 0.1}\nencoder = {"name": "x"}\n'
    (tmp_path / "old.cfg").write_text((presets / "smoke.cfg").read_text() + old)
    assert (
        RunConfig("vote", tmp_path / "old.cfg", {}).settings.pretrained.student.training.epochs == 5
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ([SCRATCH, "--lang", "de"], InputError, "Nothing to learn from"),
        ([SCRATCH, "--text", "books"], SettingError, "--lang"),
        ([SCRATCH, "--text", "books", "--lang", "zh"], SettingError, "single characters"),
        ([SCRATCH, "--trees", "absent.mrg"], InputError, "absent.mrg"),
        ([], SettingError, "--from-scratch"),
    ],
)
def test_a_slip_stops_before_any_work(smoke, tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        smoke(tmp_path / "run")("learn", "-o", tmp_path / "model", *options)
    assert not list(tmp_path.iterdir())


def test_an_occupied_output_stops_before_any_work(smoke, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "mine.txt").write_text("mine")
    with pytest.raises(SettingError, match="--overwrite"):
        smoke(tmp_path / "run")("learn", SCRATCH, "-o", tmp_path / "model")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("change", ["teachers.pcfg.kind.width=4", "text.max_length=7"])
def test_another_run_s_parser_stops_learn_before_any_work(taught, tmp_path, change):
    def contents():
        return {path: path.read_bytes() for path in taught.folder.rglob("*") if path.is_file()}

    taught("learn", SCRATCH, "-o", tmp_path / "model")
    before = contents()
    with pytest.raises(SettingError, match="--overwrite"):
        taught("learn", SCRATCH, "-o", tmp_path / "model", settings=[change])
    assert contents() == before


def test_a_named_tokeniser_is_accepted_and_saved(smoke, tmp_path, trees):
    check_finds_words("xx", {})
    options = [SCRATCH, "--trees", trees(5), "--lang", "zh", "-o", tmp_path / "model"]
    with pytest.raises(SettingError, match="single characters"):
        smoke(tmp_path / "run")("learn", *options)
    spaces = 'text.tokenizer={"@tokenizers": "spacy.Tokenizer.v1"}'
    smoke(tmp_path / "run")("learn", *options, settings=[spaces])
    assert [token.text for token in spacy.load(tmp_path / "model")("我们 喜欢")] == ["我们", "喜欢"]


def test_disputed_sentences_are_chosen_for_their_frequent_words(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_ssprpn.unsupervised.vote.choice._CANDIDATES_PER_TREE", 2)
    sentences = ["a b c d", "a b c d", "a b c d", "n o p q", "a b k l", "a b k m", "c f g h"]
    text = write_text(tmp_path, map(str.split, sentences), TextSettings(min_words=1))
    right, left = [[1, 4], [2, 4]], [[0, 2], [0, 3]]
    write_records(tmp_path / "one", [right] * 7)
    write_records(tmp_path / "two", [right] * 3 + [left] * 4)
    election = SimpleNamespace(text=text, voters={n: tmp_path / n for n in ("one", "two")})
    assert ["".join(line.tokens) for line in choose_lines(election, 2)] == ["abkl", "cfgh"]
    with pytest.raises(InputError, match="only 5 different"):
        choose_lines(election, 6)
