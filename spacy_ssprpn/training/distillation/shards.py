"""Keeps a labelled corpus as a folder of small .spacy files, written and read one at a time."""

import json
import random
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...annotations.corpus import read_corpus
from ...errors import InputError, SettingError
from ...files import atomic_path, check_output, digest
from ...structures.sentences import Sentence
from ..sources import Source

FORMAT_VERSION = 1
INDEX = "shards.json"
_SHARDS = "[0-9]" * 5 + ".spacy"
_REPLACEMENT = ".replacement"


class ShardFolder:
    """Writes and reads a folder of shards.

    Its index says what the shards are made from and, once all are there, how many they are.
    """

    def __init__(self, path: Path) -> None:
        self.path = self._writing_in = path

    def shard(self, number: int) -> Path:
        """Return the path at which a shard is written or read."""
        return self._writing_in / f"{number:05}.spacy"

    def holds(self, file: Path) -> bool:
        """Tell whether a file is this folder's index or one of its shards."""
        is_ours = file.name == INDEX or file.match(_SHARDS)
        return is_ours and file.resolve().parent == self.path.resolve()

    def begin(self, origin: str, inputs: Sequence[Path | str], overwrite: bool) -> None:
        """Prepare for writing. Shards of the same `origin` stay, so that a stopped run resumes.

        Those of another origin stay until `finish`, and the new ones wait in a hidden subfolder.
        """
        has_index = (self.path / INDEX).is_file()
        check_output(self.path, inputs, overwrite or has_index)
        if has_index and self._index()["origin"] == origin:
            return
        if not (shards := self._shards()):
            self._write_index(origin, None)
        elif not has_index:
            raise SettingError(f"{shards[0]}: `label` did not write this; choose another folder")
        elif not overwrite:
            raise SettingError(
                f"{self.path}: this holds labels from another teacher, text or size; choose "
                "another name, or pass --overwrite"
            )
        else:
            waiting = ShardFolder(self.path / _REPLACEMENT)
            if waiting.path.exists() and waiting._index()["origin"] != origin:
                shutil.rmtree(waiting.path)
            waiting._write_index(origin, None)
            self._writing_in = waiting.path

    def finish(self, count: int) -> None:
        """Mark the shards as complete, and let them replace any earlier ones."""
        new = ShardFolder(self._writing_in)
        origin = new._index()["origin"]
        if new.path != self.path:
            # After a kill in between, the folder is unfinished, and never a mix of two origins.
            self._write_index("", None)
            for stale in self._shards():
                stale.unlink()
            self._write_index(origin, None)
            for shard in new._shards():
                shard.replace(self.path / shard.name)
            shutil.rmtree(new.path)
            self._writing_in = self.path
        self._write_index(origin, count)

    def source(self, share: float, seed: int) -> Source:
        """Return a source whose epochs each read the next `share` of the shuffled shards."""
        order = self._shuffled(seed)
        count = len(order)

        def portion(epoch: int) -> list[Sentence]:
            start, end = epoch * share * count, (epoch + 1) * share * count
            sentences = []
            for place in range(int(start), int(end) + (end > int(end))):
                shard = list(read_corpus(order[place % count]))
                first, last = (round(len(shard) * max(0, edge - place)) for edge in (start, end))
                sentences += shard[first:last]
            return sentences

        return Source(digest((self._index(), share, seed)), portion)

    def sentences(self, seed: int) -> Iterator[Sentence]:
        """Yield the sentences of the shuffled shards, reading each only when its turn comes."""
        return (sentence for shard in self._shuffled(seed) for sentence in read_corpus(shard))

    def _shards(self) -> list[Path]:
        return sorted(self.path.glob(_SHARDS))

    def _shuffled(self, seed: int) -> list[Path]:
        if not (count := self._index()["shards"]):
            raise InputError(f"{self.path}: labelling has not finished; run `label` again")
        return list(map(self.shard, random.Random(seed).sample(range(count), count)))

    def _index(self) -> dict:
        path = self.path / INDEX
        try:
            index = json.loads(path.read_bytes())
            if index["version"] == FORMAT_VERSION:
                return {"origin": index["origin"], "shards": index["shards"]}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}: {error}; name a folder that `label` wrote") from error
        raise InputError(f"{path}: format {index['version']} is too new; upgrade spacy-ssprpn")

    def _write_index(self, origin: str, shards: int | None) -> None:
        with atomic_path(self.path / INDEX) as scratch:
            index = {"version": FORMAT_VERSION, "origin": origin, "shards": shards}
            scratch.write_text(json.dumps(index), encoding="utf-8")
