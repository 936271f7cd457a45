"""Tables are stored here as gzipped JSON, and each is decoded when it is first used."""

import gzip
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from ...errors import ModelError
from ...files import atomic_folder

FORMAT_VERSION = 3
BUNDLED = Path(__file__).parents[2] / "bundled" / "adut"
SUFFIX = ".json.gz"

T = TypeVar("T", bound="Tables")


class Tables:
    """Holds named tables, each decoded on first use. `REMEDY` is the advice if one is damaged."""

    NAMES: ClassVar[tuple[str, ...]]
    REMEDY: ClassVar[str]

    def __init__(self, files: Mapping[str, bytes], source: str | Path) -> None:
        for name in self.NAMES:
            if name + SUFFIX not in files:
                raise ModelError(f"{source} has no {name}{SUFFIX}. {self.REMEDY}")
        self.files = {name + SUFFIX: files[name + SUFFIX] for name in self.NAMES}
        self._source = source
        self._decoded: dict[str, Any] = {}

    @classmethod
    def from_folder(cls: type[T], folder: Path) -> T:
        paths = [folder / name for name in cls.file_names()]
        return cls({path.name: path.read_bytes() for path in paths if path.is_file()}, folder)

    @classmethod
    def file_names(cls) -> list[str]:
        return [name + SUFFIX for name in cls.NAMES]

    @classmethod
    def from_tables(cls: type[T], **tables: Any) -> T:
        return cls({name + SUFFIX: _encode(table) for name, table in tables.items()}, "memory")

    def with_tables(self: T, **tables: Any) -> T:
        encoded = {name + SUFFIX: _encode(table) for name, table in tables.items()}
        return type(self)({**self.files, **encoded}, self._source)

    def to_folder(self, folder: Path) -> None:
        with atomic_folder(folder) as scratch:
            for name, content in self.files.items():
                (scratch / name).write_bytes(content)

    def table(self, name: str) -> Any:
        if name not in self._decoded:
            self._decoded[name] = self._decode(name + SUFFIX)
        return self._decoded[name]

    def _decode(self, name: str) -> Any:
        try:
            stored = json.loads(gzip.decompress(self.files[name]))
            version, table = stored["version"], stored["table"]
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{name} in {self._source} is corrupt. {self.REMEDY}") from error
        if version not in range(1, FORMAT_VERSION + 1):
            raise ModelError(
                f"{name} in {self._source} has format {version}, and this release reads "
                f"up to format {FORMAT_VERSION}. Upgrade spacy-ssprpn."
            )
        return table


def _encode(table: Any) -> bytes:
    stored = {"version": FORMAT_VERSION, "table": table}
    text = json.dumps(stored, sort_keys=True, separators=(",", ":"))
    return gzip.compress(text.encode(), mtime=0)
