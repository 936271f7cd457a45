"""Reading a preset, which may be a few changes to another."""

import configparser
import io
import json
from pathlib import Path

from ..errors import InputError, SettingError


def read_config(path: Path, children: tuple[Path, ...] = ()) -> str:
    """Complete in itself: the preset that `run.extends` names is merged in."""
    if not path.is_file():
        where = f", which {children[-1]} extends" if children else ""
        raise InputError(f"{path}: no such config{where}. Start from one in configs/unsupervised.")
    if any(map(path.samefile, children)):
        raise SettingError(f"{path}: run.extends leads back to this config")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8; save the config again in that encoding") from None
    own = _parsed(text, path)
    if not own.has_option("run", "extends"):
        return text
    parent = path.parent / _unquoted(own["run"].pop("extends"))
    merged = _parsed(read_config(parent, (*children, path)), parent)
    for name in own.sections():
        # Another registered function takes other settings.
        if any(key.startswith("@") for key in own[name]):
            for old in merged.sections():
                if f"{old}.".startswith(f"{name}."):
                    merged.remove_section(old)
    merged.read_dict(own)
    merged.write(written := io.StringIO())
    return written.getvalue()


def _parsed(text: str, path: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        parser.read_string(text, str(path))
    except configparser.Error as error:
        raise SettingError(f"{path}: {error}") from None
    return parser


def _unquoted(value: str) -> str:
    try:
        return str(json.loads(value))
    except ValueError:
        return value
