import csv
import json
import signal
import subprocess
import sys
import unicodedata

import pytest
import spacy
from typer.testing import CliRunner

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.annotations.printing.brackets import TreeStyle
from spacy_ssprpn.annotations.readers.convert import convert
from spacy_ssprpn.cli import evaluate
from spacy_ssprpn.cli._options import InputFormat
from spacy_ssprpn.cli.annotate import Format, app
from spacy_ssprpn.errors import InputError, ModelError, SettingError
from spacy_ssprpn.output.writers import choose_writer
from spacy_ssprpn.pipeline.inputs.detection import FORMAT_OF_ENDING
from spacy_ssprpn.pipeline.inputs.passages import READERS

COMMAND = [sys.executable, "-m", "spacy_ssprpn", "annotate"]
PARAGRAPH = "The dog chased the cat.\n\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)

    def invoke(*arguments, text=PARAGRAPH):
        result = CliRunner().invoke(app, list(arguments), input=text, catch_exceptions=False)
        assert (result.exit_code, result.stderr) == (0, "")
        return result.stdout

    yield invoke
    signal.signal(signal.SIGTERM, handler)


def test_every_choice_has_its_reader_or_writer():
    assert all(choose_writer(each.value, TreeStyle(), "csv") for each in Format)
    assert {each.value for each in InputFormat} == {*READERS, *FORMAT_OF_ENDING.values()} - {
        "spacy"
    }


def test_the_default_is_readable_and_can_be_explained(run):
    output = run("--explain")
    assert "(NP (DT The) (NN dog))" in output
    assert "ARG1       the cat" in output
    assert "base: [ARG0" in output


@pytest.mark.parametrize("text", ["", " \n\n"])
def test_no_text_gives_no_output(run, text):
    assert run(text=text) == ""


def test_suffixes_choose_the_formats(run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": 1, "text": "Dogs bark. Cats purr."}\n{"text": ""}')
    assert run("in.jsonl", "-o", "new/out.jsonl") == ""
    first, second = map(json.loads, (tmp_path / "new/out.jsonl").read_text().splitlines())
    assert (first["meta"], len(first["sentences"]), second["sentences"]) == ({"id": 1}, 2, [])


def test_a_bad_line_leaves_no_file(run, tmp_path):
    with pytest.raises(InputError, match="<stdin>:2"):
        run("-i", "jsonl", "-o", "out.html", text='{"text": "Dogs bark."}\n{')
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "arguments, error, cause",
    [
        (["in.txt", "gone.txt"], InputError, "gone.txt: no such file"),
        (["."], InputError, "folder"),
        (["in.txt", "-o", "./in.txt"], SettingError, "replace an input"),
        (["in.txt", "-o", "in.txt", "--overwrite"], SettingError, "replace an input"),
        (["-o", "in.txt"], SettingError, "--overwrite"),
        (["-o", "out.pdf"], SettingError, "no format ends in .pdf"),
        (["-o", "out.pdf", "-f", "html"], SettingError, "cannot be a .pdf file"),
        (["-o", "out.csv", "-f", "jsonl"], SettingError, "end its name in .jsonl"),
        (["-o", "out.txt", "-f", "xlsx"], SettingError, "end its name in .xlsx"),
        (["-o", "out.spacy", "-f", "triples"], SettingError, "cannot be a .spacy file"),
        (["-o", "."], SettingError, "folder"),
        (["-", "-"], SettingError, "only once"),
        (["--explain", "-f", "conll"], SettingError, "--explain"),
        (["--model", "no_such_pipeline"], ModelError, "no_such_pipeline"),
        (["--model", "large", "--lang", "de"], ModelError, "English"),
        (["--device", "cuda:99"], SettingError, "CUDA"),
    ],
)
def test_mistakes_are_named(run, tmp_path, arguments, error, cause):
    (tmp_path / "in.txt").write_text(PARAGRAPH)
    with pytest.raises(error, match=cause):
        run(*arguments)
    assert (tmp_path / "in.txt").read_text() == PARAGRAPH


def test_a_saved_pipeline_runs_only_its_own_components(run, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("ss_prpn_parser", name="trees")
    nlp.to_disk(tmp_path / "model")
    output = run("--model", "model", "--device", "cpu")
    assert "(NP" in output and "ARG0" not in output


def start(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *arguments], text=True, **pipes)


def test_it_answers_before_the_input_ends_and_is_quiet_on_a_closed_pipe():
    with start("--format", "brackets") as process:
        process.stdin.write(PARAGRAPH)
        process.stdin.flush()
        assert process.stdout.readline().startswith("(S (NP")
        process.stdout.close()
        process.stdin.write(PARAGRAPH * 100)
        process.stdin.close()
        assert (process.stderr.read(), process.wait(timeout=120)) == ("", 0)


def test_json_on_standard_input_gives_a_json_array(run, tmp_path):
    run("-o", "out.json", text='{"text": "Dogs bark."}\n{"text": "Cats purr."}')
    records = json.loads((tmp_path / "out.json").read_text())
    assert [record["text"] for record in records] == ["Dogs bark.", "Cats purr."]
    run("-o", "out.json", "--overwrite", text="")
    assert json.loads((tmp_path / "out.json").read_text()) == []


@pytest.mark.parametrize("ending", ["ptb", "ndjson", "json", "conll"])
def test_output_converts_back_with_the_same_words(run, tmp_path, ending):
    words = ("Run", "`", "ls", "`", "(", "0", "*", ")", "#", ".")
    run("-i", "tokens", "-o", f"out.{ending}", text=" ".join(words))
    convert([tmp_path / f"out.{ending}"], tmp_path / "out.spacy")
    (sentence,) = read_corpus(tmp_path / "out.spacy")
    assert (sentence.words, len(sentence.tree)) == (words, len(words))


def test_decomposed_accents_give_the_same_analysis(run):
    text = "We met at the café. Renée's fiancé sautéed the crêpes. É. Zola left."
    apart = run(text=unicodedata.normalize("NFD", text))
    assert unicodedata.normalize("NFD", "crêpes") in apart
    assert unicodedata.normalize("NFC", apart) == run(text=text)


def test_explaining_runs_a_sentence_once_for_all_its_frames(run, monkeypatch):
    from spacy_ssprpn.adut.engine import Adut

    poll, calls = Adut.poll, []
    monkeypatch.setattr(Adut, "poll", lambda *given: calls.append(1) or poll(*given))
    output = run("--explain", "-i", "lines", text="dogs chase cats and " * 45)
    assert output.count("base: ") > 20 and len(calls) <= 2


@pytest.mark.parametrize(
    "options", [["gold.spacy"], ["gold.spacy", "--overwrite"], ["old.json"], ["new.spacy"]]
)
def test_evaluate_destroys_nothing(run, tmp_path, options):
    for name in ("gold.spacy", "old.json"):
        (tmp_path / name).write_text("mine")
    result = CliRunner().invoke(evaluate.app, ["gold.spacy", "--output", *options])
    assert isinstance(result.exception, SettingError)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_scores_are_written_as_the_ending_says(run, corpus, tmp_path):
    for name in ("scores.csv", "scores.json"):
        result = CliRunner().invoke(evaluate.app, [str(corpus), "--output", name])
        assert result.exit_code == 0
    with open(tmp_path / "scores.csv", encoding="utf-8-sig") as file:
        rows = {row["measure"]: float(row["score"]) for row in csv.DictReader(file)}
    assert rows and rows == json.loads((tmp_path / "scores.json").read_text())
