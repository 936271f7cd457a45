"""Works out a command's settings from its preset and overrides, and records them in `run.json`."""

import configparser
import io
import json
import sys
from pathlib import Path
from typing import Any

from spacy.util import load_config_from_str

from ...errors import InputError, SettingError
from ...files import atomic_path, file_digest
from ...pipeline.inputs.sources import text_files
from ..sections import Block, explain
from ..text.corpus import NOT_OURS, TextSettings
from .budget import with_epochs
from .settings import Settings
from .upgrade import FORMAT_VERSION, upgrade, upgrade_config

RECORD_FILE = "run.json"
_STAGES = ("train-teachers", "vote", "self-train")


class RunConfig:
    """Holds a command's settings: the preset, the earlier stages' overrides, and then its own.

    `source` is a preset, or a run's folder. A folder also brings back the command's own overrides.
    """

    def __init__(self, command: str, source: Path, overrides: Block) -> None:
        self.command, self.source, self._own = command, source, dict(overrides)
        self._preset = _read_record(source)["config"] if source.is_dir() else read_preset(source)
        if not self._preset:
            raise InputError(f"{source} has no config. Name a preset, or the folder of a run.")
        self._configured = self._load({})
        default = source if source.is_dir() else _look_up(self._configured, "run.folder")
        if not (folder := self._own.pop("run.folder", default)):
            raise SettingError(f"{source}: run.folder is missing")
        self.folder = Path(str(folder))
        if self.folder.is_file():
            raise SettingError(f"run.folder is {self.folder}, which is a file; name a folder")
        self.record = _read_record(self.folder)
        self._earlier = _STAGES[: _STAGES.index(command)] if command in _STAGES else _STAGES
        self._own = (self._recall(command) if source.is_dir() else {}) | self._own
        recalled = {k: v for k, v in self._recall(*self._earlier).items() if k not in self._own}
        if recalled:
            listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in recalled.items())
            print(f"as given earlier in this run: {listed}", file=sys.stderr)
        self.values = self._load(recalled | self._own | {"run.folder": str(self.folder)})
        self.settings = self.settings_for(words=1)
        replaced = self.settings.pretrained if self.settings.run.pretrained else None
        for name in self._own:
            if getattr(replaced, name.partition(".")[0], None):
                raise SettingError(
                    f"{name} has no effect on a pretrained encoder. Set pretrained.{name}, or "
                    "pass --from-scratch."
                )
            section, group, *_ = f"{name}.".split(".")
            if replaced and section == "teachers" and group not in self.settings.teachers:
                raise SettingError(
                    f"{name} has no effect, since the multilingual parser replaces {group}. Set "
                    "pretrained.transfer.replaces, or pass --from-scratch."
                )

    def settings_for(self, words: int) -> Settings:
        """Return the checked settings, with the epochs that suit data of that many words."""
        try:
            settings = Settings(**with_epochs(upgrade_config(self.values), words))
        except ValueError as error:
            raise SettingError(f"{self.source}: {explain(error)}") from None
        return settings.with_pretrained() if settings.run.pretrained else settings

    def save(self, settings: Settings) -> None:
        """Record the settings in force, and pass this command's overrides on to later stages."""
        given = self.record["overrides"]
        own = {name: [value, _look_up(self._configured, name)] for name, value in self._own.items()}
        if own != given.get(self.command, {}):
            # The later stages' overrides were given for other results.
            given = {stage: given.get(stage, {}) for stage in self._earlier} | {self.command: own}
        resolved = settings.model_dump(mode="json")
        self.record |= {"config": self._preset, "overrides": given, "settings": resolved}
        with atomic_path(self.folder / RECORD_FILE) as scratch:
            scratch.write_text(json.dumps(self.record, indent=1), encoding="utf-8")

    def _recall(self, *stages: str) -> Block:
        """Return the stages' saved overrides, except for settings since edited in the preset."""
        given = (e for stage in stages for e in self.record["overrides"].get(stage, {}).items())
        return {k: value for k, (value, then) in given if then == _look_up(self._configured, k)}

    def _load(self, overrides: Block) -> Block:
        try:
            return dict(load_config_from_str(self._preset, overrides, interpolate=True))
        except (ValueError, configparser.Error) as error:
            raise SettingError(f"{self.source}: {explain(error)}") from None


def describe_source(text: TextSettings) -> Block:
    """Return the settings of the text, and the hashes of its files if they are all there."""
    source = text.model_dump(mode="json", exclude={"min_words"}) | {"lang": text.lang.lower()}
    if text.paths and all(map(Path.exists, text.paths)):
        source["digests"] = [file_digest(path) for path in text_files(text.paths)]
    return source


def read_preset(path: Path, children: tuple[Path, ...] = ()) -> str:
    """Return the text of a preset, merged into that of the preset which `run.extends` names."""
    if not path.is_file():
        where = f", which {children[-1]} extends" if children else ""
        raise InputError(f"{path}: no such config{where}. Start from one in configs/unsupervised.")
    if any(map(path.samefile, children)):
        raise SettingError(f"{path}: run.extends leads back to this config")
    # confection's own merge would also blend values, such as two presets' `report.test`.
    own, merged = (configparser.ConfigParser(interpolation=None) for _ in range(2))
    own.optionxform = merged.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        own.read_string(path.read_text(encoding="utf-8-sig"), str(path))
    except (configparser.Error, UnicodeDecodeError) as error:
        raise SettingError(f"{path}: not a config in UTF-8: {error}") from None
    if parent := own.get("run", "extends", fallback=""):
        del own["run"]["extends"]
        parent = json.loads(parent) if parent[0] == parent[-1] == '"' else parent
        merged.read_string(read_preset(path.parent / parent, (*children, path)))
    # Another registered function takes other settings.
    functions = tuple(f"{name}." for name in own if any(key[0] == "@" for key in own[name]))
    for name in merged.sections():
        if f"{name}.".startswith(functions):
            merged.remove_section(name)
    merged.read_dict(own)
    merged.write(written := io.StringIO())
    return written.getvalue()


def _read_record(folder: Path) -> Block:
    path = folder / RECORD_FILE
    try:
        record = json.loads(path.read_bytes()) if path.exists() else None
        if record is None or record["raw_text_run"] <= FORMAT_VERSION:
            return upgrade(record)
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} {NOT_OURS}") from None
    raise InputError(f"{path} has format {record['raw_text_run']}; upgrade spacy-ssprpn")


def _look_up(config: Any, name: str) -> Any:
    for part in name.split("."):
        config = config.get(part) if isinstance(config, dict) else None
    return config
