import json

import pytest

from spacy_ssprpn.errors import ModelError
from spacy_ssprpn.pipeline.models.storage import Folder, write_folder
from spacy_ssprpn.pipeline.parser.model import Parser

FILES = ["parser.json", "parser.safetensors", "encoder.json", "encoder.safetensors"]


@pytest.fixture
def folder(overfitted, tmp_path):
    write_folder(tmp_path, overfitted[0].to_files())
    return tmp_path


def test_saving_loses_nothing(overfitted, folder):
    loaded = Parser.from_files(Folder(folder)).state_dict()
    assert all(value.equal(loaded[name]) for name, value in overfitted[0].state_dict().items())


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"{name} is missing.*reinstall"):
        Parser.from_files(Folder(folder))


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_named(folder, name):
    content = bytearray((folder / name).read_bytes())
    content[-1] ^= 1
    (folder / name).write_bytes(content)
    with pytest.raises(ModelError, match=f"{name} is corrupt.*reinstall"):
        Parser.from_files(Folder(folder))


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "parser.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="format 99.*Upgrade"):
        Parser.from_files(Folder(folder))
