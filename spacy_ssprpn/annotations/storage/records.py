"""Stores the analyses of one sentence as one entry of `Doc.user_data`.

The entry has the key of a Span extension value, `("._.", name, start_char, end_char)`, so spaCy
saves it and moves it along when Docs are cut or joined. The name holds a checksum of the
sentence's text, so the entry is not found once the sentence's edges change.

The value maps "version" to the format, and each layer's name to its data as msgpack. That data is
encrypted with the sentence's text. spaCy copies all user data into an excerpt of a Doc, and this
way a copy tells nothing about a sentence to somebody who does not already have that sentence.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b, shake_128
from typing import Any

import msgpack
from spacy.tokens import Doc

from ...errors import AnnotationError

FORMAT_VERSION = 3
PREFIX = "ssprpn_"

Key = Any  # a tuple, although spaCy's type stubs allow only strings as keys


class Record:
    """Reads and writes the `user_data` entry of the sentence at these character offsets.

    `texts` are its tokens. Only their visible characters count, so merging them changes nothing.
    """

    __slots__ = ("_entries", "_key", "_secret", "checksum")

    def __init__(self, doc: Doc, start: int, end: int, texts: Sequence[str]) -> None:
        self._secret = "".join("".join(texts).split()).encode()
        self.checksum = blake2b(self._secret, digest_size=6).hexdigest()
        self._entries = doc.user_data
        self._key: Key = ("._.", PREFIX + self.checksum, start, end)

    def read(self, layer: str) -> Any:
        """Return the layer's data, with tuples for lists, or None if it was never written."""
        entry = self._entries.get(self._key)
        if entry is None:
            return None
        check_version(entry["version"])
        if layer not in entry:
            return None
        return msgpack.unpackb(self._cipher(layer, entry[layer]), use_list=False)

    def write(self, layer: str, data: Any) -> None:
        """Store nested sequences of numbers and strings, in place of the layer's earlier data."""
        packed = msgpack.packb(data, default=_plain_number)
        entry = self._entries.setdefault(self._key, {"version": FORMAT_VERSION})
        entry[layer] = self._cipher(layer, packed)

    def stamp(self) -> tuple[Any, ...]:
        """Return a value that is quick to compare, and changes when any layer is written."""
        return tuple(self._entries.get(self._key, {}).values())

    def layers(self) -> set[str]:
        """Return the names of the layers that have been written."""
        return set(self._entries.get(self._key, ())) - {"version"}

    def clear(self) -> None:
        self._entries.pop(self._key, None)

    def _cipher(self, layer: str, data: bytes) -> bytes:
        """Encrypt or decrypt `data`, by XOR with a stream that is derived from the text."""
        stream = shake_128(f"{layer} ".encode() + self._secret).digest(len(data))
        mixed = int.from_bytes(data, "little") ^ int.from_bytes(stream, "little")
        return mixed.to_bytes(len(data), "little")


def check_version(version: int) -> None:
    """Refuse a record that a later release wrote."""
    if version > FORMAT_VERSION:
        raise AnnotationError(
            f"This Doc's analyses are stored in format {version}, and this release reads up "
            f"to {FORMAT_VERSION}. Upgrade spacy-ssprpn, or run the pipeline on the text again."
        )


def our_entries(doc: Doc) -> Iterator[tuple[Key, Any]]:
    """Yield the user data that this package wrote, in any format. The caller may delete them."""
    for key, entry in list(doc.user_data.items()):
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(PREFIX):
            yield key, entry


def text_length(doc: Doc) -> int:
    """Return the offset at which the Doc's last token ends, without building its text."""
    return doc[-1].idx + len(doc[-1]) if len(doc) else 0


def coverage(doc: Doc, layer: str) -> bytearray:
    """Return, for each character, whether the layer was written for a sentence that held it."""
    covered = bytearray(text_length(doc))
    for (*_, start, end), entry in our_entries(doc):
        if layer in entry and 0 <= start < end <= len(covered):
            covered[start:end] = b"\1" * (end - start)
    return covered


def mark_lost(doc: Doc, start: int, end: int, layers: Iterable[str]) -> None:
    """Note that these characters had these layers, so that reading them can say they were lost."""
    key: Key = ("._.", f"{PREFIX}cut", start, end)
    doc.user_data[key] = dict.fromkeys(layers, b"") | {"version": FORMAT_VERSION}


def _plain_number(number: Any) -> int | float:
    """Convert a NumPy scalar, which msgpack does not know."""
    return number.item()
