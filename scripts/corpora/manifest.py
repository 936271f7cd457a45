"""This module reads the list of upstream files, and checks a folder against their digests."""

import hashlib
import json
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from spacy_ssprpn.errors import InputError

MANIFEST_VERSION = 1
# What most workflows need, the much larger set for distillation, and the other languages.
MANIFESTS = {
    "core": "manifest.json",
    "prose": "prose-manifest.json",
    "languages": "languages-manifest.json",
    "factuality": "factuality-manifest.json",  # `fit-factuality` fetches it
    "coreference": "coreference-manifest.json",  # `train-pronouns` fetches it
}


class Group(NamedTuple):
    """A group is the files directly in `folder` whose names match one of `patterns`."""

    folder: str
    patterns: list[str]
    files: int
    sha256: str

    def selects(self, name: str) -> bool:
        return not name.startswith(".") and any(fnmatchcase(name, each) for each in self.patterns)

    def paths(self, root: Path) -> list[Path]:
        found = (path for path in (root / self.folder).glob("*") if self.selects(path.name))
        return sorted((path for path in found if path.is_file()), key=lambda path: path.name)


class Source(NamedTuple):
    """A source is one download: a zip at `url` with one top folder.

    `mirror` names a folder or such a zip within a local mirror.
    """

    name: str
    url: str
    mirror: str
    groups: list[Group]


def read_manifest(assets: Path, collection: str = "core") -> list[Source]:
    """Return the sources of a collection."""
    path = assets / MANIFESTS[collection]
    remedy = "run this in the project's folder, or name its assets folder with --assets"
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        if manifest["version"] == MANIFEST_VERSION:
            return [
                Source(name, each["url"], each["mirror"], [Group(**g) for g in each["groups"]])
                for name, each in manifest["sources"].items()
            ]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; {remedy}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: damaged ({error}); restore it from the repository") from error
    raise InputError(f"{path}: not a version {MANIFEST_VERSION} manifest; upgrade spacy-ssprpn")


def digest(paths: list[Path]) -> str:
    """Return a SHA-256 digest of the files' names and contents, counting CRLF as LF.

    Git on Windows converts between the two line endings.
    """
    total = hashlib.sha256()
    for path in paths:
        content = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n"))
        total.update(f"{content.hexdigest()}  {path.name}\n".encode())
    return total.hexdigest()


def find_fault(source: Source, root: Path) -> str | None:
    """Say what is wrong with the copy of `source` in `root`, or return None."""
    for group in source.groups:
        paths = group.paths(root)
        patterns = group.patterns[0] if len(group.patterns) == 1 else ""
        where = Path(source.name, group.folder, patterns).as_posix()
        if len(paths) != group.files:
            return f"{where} has {len(paths)} of the listed files instead of {group.files}"
        if digest(paths) != group.sha256:
            return f"{where} fails its SHA-256 check"
    return None


def verified_downloads(assets: Path, collection: str = "core") -> Path:
    """Return the downloads folder, once every file in it has passed its check."""
    downloads = assets / "downloads"
    for source in read_manifest(assets, collection):
        if fault := find_fault(source, downloads / source.name):
            command = "fetch" if collection == "core" else f"fetch {collection}"
            raise InputError(f"{downloads}: {fault}; run `python -m scripts {command}`")
    return downloads
