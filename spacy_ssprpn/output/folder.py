"""Writes a folder with one output for each input file, and a journal that lets a run resume."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError, SettingError, SsprpnError
from ..files import atomic_path, check_output_file, file_digest, files_under, remove_scratch
from ..pipeline.inputs.sources import STANDARD_STREAM
from .destination import with_mark

FORMAT_VERSION = 1
JOURNAL = ".annotate.jsonl"


def name_outputs(sources: Sequence[Path], folder: Path, ending: str) -> dict[Path, Path]:
    """Return the output path of each input file. The files of a folder keep their place in it."""
    if folder.exists() and not folder.is_dir():
        raise SettingError(f"{folder}: this is a file; name a folder")
    outputs: dict[Path, Path] = {}
    taken: dict[str, Path] = {}
    for source in sources:
        for file, name in _files_of(source, folder):
            output = outputs.setdefault(file, folder / name.with_suffix(ending))
            # Some file systems ignore letter case, but not one that has both inputs.
            other = taken.setdefault(str(output).casefold(), file)
            if outputs[other] == output and other != file or _differ(other, file):
                raise SettingError(
                    f"{other} and {file} would both be written to {output}; rename one, or name "
                    "a folder that holds them in different subfolders"
                )
    inputs = {file.resolve() for file in outputs}
    for output in outputs.values():
        if output.resolve() in inputs:
            raise SettingError(f"{output}: the output would replace an input; use another folder")
    return outputs


def _differ(one: Path, other: Path) -> bool:
    return str(one).casefold() != str(other).casefold()


def _files_of(source: Path, folder: Path) -> list[tuple[Path, Path]]:
    """List a source's files with their names in it, without earlier outputs in `folder`."""
    if source.is_file():
        return [(source, Path(source.name))]
    if str(source) == STANDARD_STREAM or source.exists() and not source.is_dir():
        raise SettingError("--output-dir needs files or folders; use --output for a stream")
    if not source.exists():
        raise InputError(f"{source}: no such file; check the path")
    if source.resolve() == folder.resolve():
        raise SettingError(f"{folder}: outputs would be taken for inputs; use another folder")
    written = {(folder / name).resolve() for name in _read_journal(folder)}
    files = [file for file in files_under(source) if file.resolve() not in written]
    if not files:
        raise InputError(f"{source}: this folder has no files; check the path")
    return [(file, file.relative_to(source)) for file in files]


class OutputFolder:
    """Writes outputs into a folder, and records what each was made from.

    `settings` identifies all that an output depends on besides its input.
    """

    def __init__(self, path: Path, outputs: Mapping[Path, Path], settings: str) -> None:
        self.path, self.outputs, self.settings = path, outputs, settings

    def waiting(self, overwrite: bool) -> list[Path]:
        """Return the inputs that have no output yet from their present text and these settings."""
        journal, waiting = _read_journal(self.path), []
        for source, output in self.outputs.items():
            origin = journal.get(self._name(source)) if output.is_file() else None
            if origin and origin == self.origin(source):
                continue
            if origin and not overwrite:
                raise SettingError(
                    f"{output}: this is from another text, model or options; choose another "
                    "folder, or pass --overwrite"
                )
            check_output_file(output, [source], overwrite)
            waiting.append(source)
        remove_scratch(self.outputs.values())
        return waiting

    def origin(self, source: Path) -> str | None:
        """Return a digest of the settings and an input's content, or None if it is unreadable."""
        with suppress(OSError):
            return f"{self.settings} {file_digest(source)}"
        return None

    def write(self, source: Path, origin: str | None, chunks: Iterable[bytes]) -> None:
        """Write the output of one input file, and record its `origin` in the journal."""
        output = self.outputs[source]
        try:
            with atomic_path(output) as scratch:
                with scratch.open("wb") as stream:
                    stream.writelines(with_mark(chunks, output))
                # In this order, no kill leaves an output that the journal lacks or is wrong about.
                self._record(source, None if output.exists() else origin)
            self._record(source, origin)
        except OSError as error:
            raise SsprpnError(f"{output}: cannot write: {error}") from error

    def _record(self, source: Path, origin: str | None) -> None:
        entry = {"version": FORMAT_VERSION, "output": self._name(source), "origin": origin}
        with (self.path / JOURNAL).open("a", encoding="ascii") as journal:
            journal.write(f"\n{json.dumps(entry)}")

    def _name(self, source: Path) -> str:
        return self.outputs[source].relative_to(self.path).as_posix()


def _read_journal(folder: Path) -> dict[str, str | None]:
    """Return what each output that was ever written to the folder was made from."""
    path, origins = folder / JOURNAL, {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            entry = json.loads(line)
            if entry["version"] > FORMAT_VERSION:
                raise SsprpnError(f"{path}: its format is too new; upgrade spacy-ssprpn")
            origins[entry["output"]] = entry["origin"]
        except (ValueError, KeyError, TypeError):
            continue  # cut short by a kill or a full disk, before its output appeared
    return origins
