import json
import signal
import subprocess
import sys

import pytest
import spacy
from typer.testing import CliRunner

from spacy_ssprpn.cli.annotate import Format, InputFormat, app
from spacy_ssprpn.errors import InputError, ModelError, SettingError
from spacy_ssprpn.inputs.passages import READERS
from spacy_ssprpn.output.writers import WRITERS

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
    assert {each.value for each in Format} == set(WRITERS)
    assert {each.value for each in InputFormat} == set(READERS)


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
        (["-", "-"], SettingError, "only once"),
        (["--explain", "-f", "conll"], SettingError, "--explain"),
        (["--model", "no_such_pipeline"], ModelError, "no_such_pipeline"),
        (["--model", "blank:de"], ModelError, "English"),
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
