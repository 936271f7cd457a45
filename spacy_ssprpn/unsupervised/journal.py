"""What a run remembers: its config, where its text came from, and each command's overrides."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic_path

FILE_NAME = "run.json"
FORMAT_VERSION = 3
COMMANDS = ("train-teachers", "vote", "self-train")


@dataclass
class Journal:
    """`overrides` maps a command to setting -> [the value given, the config's value then].

    A folder of format 1 has no journal, so the `source` of its text is unknown.
    """

    config: str = ""
    source: dict[str, Any] | None = None
    overrides: dict[str, dict[str, list[Any]]] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Journal":
        path = folder / FILE_NAME
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_text(encoding="utf-8-sig"))
            version = stored["raw_text_run"]
            if version > FORMAT_VERSION:
                raise InputError(f"{path} has format {version}; upgrade spacy-ssprpn")
            return cls(stored["config"], stored["source"], stored["overrides"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path} is damaged, or no run wrote it. Move it away, or set another run.folder."
            ) from None

    def write(self, folder: Path) -> None:
        with atomic_path(folder / FILE_NAME) as scratch:
            stored = {"raw_text_run": FORMAT_VERSION, **asdict(self)}
            scratch.write_text(json.dumps(stored, indent=1), encoding="utf-8")

    def recall(self, commands: tuple[str, ...], config: dict[str, Any]) -> dict[str, Any]:
        """What those commands were given. A setting edited in the config since then wins."""
        return {
            name: value
            for command in commands
            for name, (value, configured) in self.overrides.get(command, {}).items()
            if configured == _look_up(config, name)
        }

    def record(self, command: str, overrides: dict[str, Any], config: dict[str, Any]) -> None:
        """New overrides cancel those of the later commands, which were given for other results."""
        entries = {name: [value, _look_up(config, name)] for name, value in overrides.items()}
        if entries != self.overrides.get(command, {}):
            earlier = commands_before(command)
            self.overrides = {c: kept for c, kept in self.overrides.items() if c in earlier}
            self.overrides[command] = entries


def commands_before(command: str) -> tuple[str, ...]:
    return COMMANDS[: COMMANDS.index(command)] if command in COMMANDS else COMMANDS


def _look_up(config: Any, name: str) -> Any:
    for part in name.split("."):
        config = config.get(part) if isinstance(config, dict) else None
    return config
