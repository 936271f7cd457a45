"""A run remembers its settings, takes up nothing stale, and destroys nothing."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import spacy
import srsly
from typer.testing import CliRunner

from spacy_ssprpn.cli.unsupervised import app
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.unsupervised import fingerprints

STORED = Path(__file__).parents[1] / "stored" / "run-1"
START = "train-teachers run.cfg --text text.txt --lang de --format tokens"


def command(line):
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def format_1(tmp_path, monkeypatch):
    """What START and `vote` left in release 0.1.0, without the checkpoints."""
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))
    os.utime("kinds.py", (0, 0))


@pytest.fixture
def started(format_1):
    shutil.rmtree("run")
    command(f"{START} --set teachers.boundary.copies=0 --set student.encoder.width=4")


def test_a_folder_of_format_1_goes_on_without_training_its_teachers(format_1):
    before = sorted(contents("run/teachers").values())
    assert "kept 12 of 12" in command("vote run.cfg")
    command("self-train run.cfg -o model")
    assert spacy.load("model").lang == "de"
    assert "0 of 2 teachers" in command(START)
    assert sorted(contents("run/teachers").values()) == before
    edit("kinds.py", "(3, 5)", "(2, 5)")
    assert "1 of 2 teachers" in command(START)


def test_a_folder_of_format_3_keeps_its_teachers_and_its_overrides(format_1):
    shutil.rmtree("run")
    shutil.copytree(STORED.with_name("run-3"), "run")
    before = contents("run/teachers")
    command("self-train run.cfg -o model")
    nlp = spacy.load("model")
    assert (nlp.lang, nlp.get_pipe("ss_prpn_parser").network.encoder.width) == ("de", 4)
    assert "0 of 2 teachers" in command("train-teachers run")
    assert contents("run/teachers") == before


def test_later_commands_use_the_overrides_of_earlier_ones(started):
    longer = """'student.training={"epochs": 2, "rate": 0.01}'"""
    assert "boundary-1" not in command(f"vote run.cfg --set {longer}")
    assert "epoch 2/2" in command("self-train run.cfg -o model")
    assert spacy.load("model").get_pipe("ss_prpn_parser").network.encoder.width == 4
    command("vote run.cfg")
    assert "epoch 1/1" in command("self-train run.cfg -o second")


def test_a_setting_edited_in_the_config_beats_a_remembered_one(started):
    edit("run.cfg", "\nwidth = 8", "\nwidth = 6")
    command("self-train run.cfg -o model")
    assert spacy.load("model").get_pipe("ss_prpn_parser").network.encoder.width == 6


def test_a_run_s_folder_stands_in_for_its_config(started):
    os.rename("run", "moved")
    os.remove("run.cfg")
    assert "0 of 1 teachers" in command("train-teachers moved")
    os.remove("text.txt")
    assert "kept 12 of 12" in command("vote moved")


@pytest.mark.parametrize(
    "setting", ["text.lang=fr", "text.max_length=9", """'text.paths=["kinds.py"]'""", None]
)
def test_another_text_is_refused(started, setting):
    if not setting:
        edit("text.txt", "cat", "cow")
    with pytest.raises(InputError, match="another text.*train-teachers"):
        command("self-train run.cfg -o model" + (f" --set {setting}" if setting else ""))
    assert not Path("model").exists()


def test_an_edited_teacher_is_trained_again(started, monkeypatch):
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    edit("kinds.py", "[(0, 2), (3, 5)]", "teacher_helper.PHRASES")
    edit("kinds.py", "import spacy\n", "import spacy, teacher_helper\n")
    for phrases in ("[[0,2]]", "[[1,3]]"):
        Path("teacher_helper.py").write_text(f"PHRASES = {phrases}")
        monkeypatch.delitem(sys.modules, "teacher_helper", raising=False)
        fingerprints._import_once.cache_clear()  # as in a new process
        with pytest.raises(InputError, match="pairs-1: not trained"):
            command("vote run")
        assert "1 of 1 teachers" in command("train-teachers run")
        assert any(phrases in p.read_text() for p in Path("run/teachers").glob("*/trees.jsonl"))
    assert "0 of 1 teachers" in command("train-teachers run")


def test_a_finished_model_is_replaced_only_on_request(started):
    command("self-train run.cfg -o model")
    first = contents("model")
    assert "already has" in command("self-train run.cfg -o model")
    Path("few.mrg").write_text("(S (NP (DT a) (NN cat)) (VP (VBD fed)))")
    for other in ("self-train run.cfg --seed 1", "few-shot run.cfg --trees few.mrg"):
        with pytest.raises(SettingError, match="--overwrite"):
            command(f"{other} -o model")
    assert contents("model") == first
    command("self-train run.cfg --seed 1 -o model --overwrite")
    assert contents("model") != first
    for folder in (".", "run"):
        with pytest.raises(SettingError, match="input"):
            command(f"self-train run.cfg -o {folder} --overwrite")


def test_a_failed_save_leaves_the_older_model(started, monkeypatch):
    command("self-train run.cfg -o model")
    first = contents("model")

    def fail(*arguments, **options):
        raise OSError("No space left on device")

    monkeypatch.setattr("spacy_ssprpn.pipeline.parser.component.ParserPipe.to_disk", fail)
    with pytest.raises(OSError, match="No space"):
        command("self-train run.cfg --seed 1 -o model --overwrite")
    assert contents("model") == first


@pytest.mark.parametrize("name", ["text.jsonl", "profile.json", "run.json"])
def test_a_user_s_file_in_the_run_s_folder_stays(format_1, name):
    Path(name).write_text('{"text": "Mine."}\n')
    with pytest.raises(InputError, match=f"{name}.*Move it away"):
        command(f"{START} --set run.folder=.")
    assert Path(name).read_text() == '{"text": "Mine."}\n'


def test_the_run_s_own_text_is_no_input(started):
    with pytest.raises(SettingError, match="replace an input"):
        command("train-teachers run.cfg --text run/text.jsonl --lang de")


def test_the_project_s_commands_save_to_different_folders():
    project = srsly.read_yaml(Path(__file__).parents[2] / "project.yml")
    scripts = {entry["name"]: entry["script"][0] for entry in project["commands"]}
    commands = ("train", "self-train", "few-shot")
    names = [scripts[c].split('--output "${vars.')[1].split("}")[0] for c in commands]
    assert len({project["vars"][name] for name in names}) == len(names)
