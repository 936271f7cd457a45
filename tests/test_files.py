import json
import os
from pathlib import Path

import pytest

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.files import atomic_folder, atomic_path, check_output, files_under

OLD = {"model/weights": "old", "model/config": "old", "model/notes": "mine"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def save(folder):
    with atomic_folder(folder) as scratch:
        (scratch / "weights").write_text("new")
        (scratch / "config").write_text("new")


@pytest.fixture(params=["elsewhere", "working directory"])
def model(request, tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    for name, text in OLD.items():
        (tmp_path / name).write_text(text)
    if request.param == "working directory":
        monkeypatch.chdir(tmp_path / "model")
    return tmp_path / "model"


def test_a_new_folder_appears_only_at_the_end(tmp_path):
    with atomic_folder(tmp_path / "a" / "b") as scratch:
        (scratch / "weights").write_text("new")
        assert not (tmp_path / "a" / "b").exists()
    assert contents(tmp_path) == {"a/b/weights": "new"}


def test_a_save_replaces_its_own_entries_and_keeps_the_others(model):
    save(model)
    assert contents(model.parent) == OLD | {"model/weights": "new", "model/config": "new"}
    assert Path.cwd().exists()


def test_a_failed_save_leaves_the_older_folder(model):
    with pytest.raises(OSError, match="full"), atomic_folder(model) as scratch:
        (scratch / "weights").write_text("half")
        raise OSError("full")
    assert contents(model.parent) == OLD


@pytest.mark.parametrize("failing", range(3))
def test_an_interrupted_swap_is_undone(model, monkeypatch, failing):
    replace, calls = os.replace, iter(range(100))

    def interrupted(source, target):
        if next(calls) == failing:
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save(model)
    assert contents(model.parent) == OLD


def test_an_input_is_never_the_output(model):
    link = model.parent / "link"
    link.symlink_to(model / "config")
    for output in (model, model / "config", link):
        with pytest.raises(SettingError, match="input"):
            check_output(output, [None, "en_core_web_sm", model / "config"], overwrite=True)


def test_a_result_is_replaced_only_on_request(model):
    for output in (model, model / "weights"):
        with pytest.raises(SettingError, match="--overwrite"):
            check_output(output, [], overwrite=False)
        check_output(output, [], overwrite=True)
    (model / "empty").mkdir()
    (model / "blank").touch()
    for name in ("empty", "blank", "absent"):
        check_output(model / name, [], overwrite=False)


@pytest.fixture
def pipeline(write, tmp_path):
    write(json.dumps({"spacy_version": "3", "components": ["parser"]}), "p/meta.json")
    for name in ("vocab/strings.json", "vocab/mine.txt", "parser/weights", "scores.json"):
        write("old", f"p/{name}")
    return tmp_path / "p"


def test_a_users_file_in_a_subfolder_stays_and_so_do_permissions(pipeline):
    (pipeline / "vocab/strings.json").chmod(0o600)
    check_output(pipeline, [], overwrite=True)
    with atomic_folder(pipeline) as scratch:
        (scratch / "vocab").mkdir()
        (scratch / "vocab/strings.json").write_text("new")
    assert contents(pipeline / "vocab") == {"strings.json": "new", "mine.txt": "old"}
    assert (pipeline / "vocab/strings.json").stat().st_mode & 0o777 == 0o600
    assert not list(pipeline.glob(".*"))


@pytest.mark.parametrize("name", ["vocab/mine.txt", "config.cfg", "meta.json", "tokenizer/a"])
def test_a_folder_that_only_shares_names_with_a_pipeline_is_refused(write, tmp_path, name):
    write("mine", f"p/{name}")
    with pytest.raises(SettingError, match="no earlier result"):
        check_output(tmp_path / "p", [], overwrite=True)


def test_a_file_never_replaces_a_folder(pipeline):
    before = contents(pipeline)
    with pytest.raises(SettingError, match="this folder"), atomic_folder(pipeline) as scratch:
        (scratch / "meta.json").write_text("new")
        (scratch / "vocab").write_text("new")
    assert contents(pipeline) == before


def test_no_part_of_a_pipeline_is_an_output(pipeline):
    for name in ("meta.json", "vocab", "parser/weights"):
        with pytest.raises(SettingError, match="part of the pipeline"):
            check_output(pipeline / name, [], overwrite=True)
    check_output(pipeline / "scores.json", [], overwrite=True)


def test_a_private_file_is_private_while_and_after_it_is_replaced(write):
    (path := write("old")).chmod(0o600)
    with atomic_path(path) as scratch:
        scratch.write_text("new")
        assert scratch.stat().st_mode & 0o777 == 0o600
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_linked_folders_are_listed_once(write, tmp_path):
    for name in ("in/z/a.txt", "in/.git/b.txt", "elsewhere/c.txt"):
        write("x", name)
    folder = tmp_path / "in"
    for link, target in {"far": "../elsewhere", "loop": ".", "again": "z", "gone": "no"}.items():
        (folder / link).symlink_to(target)
    names = [path.relative_to(folder).as_posix() for path in files_under(folder)]
    assert names == ["far/c.txt", "gone", "z/a.txt"]
