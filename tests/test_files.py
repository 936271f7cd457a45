import os
from pathlib import Path

import pytest

from spacy_ssprpn.errors import SettingError
from spacy_ssprpn.files import atomic_folder, check_output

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
