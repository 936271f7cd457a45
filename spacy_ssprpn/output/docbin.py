"""Joins many small `.spacy` files into one, in bounded memory.

A DocBin is a compressed msgpack map of arrays and byte strings, each with its size in front. So
the parts wait on disk until the sizes are known, and are then read once for each field.
"""

import struct
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import srsly
from spacy.tokens import DocBin

from ..errors import SettingError

# spaCy reads no larger field than this. The token array is the largest, at 104 bytes a token.
MAX_FIELD_BYTES = 2**31 - 1
_REMEMBERED_STRINGS = 200_000
_SAME_IN_ALL = ("version", "attrs")
_MAP, _ARRAY, _BYTES = 0xDF, 0xDD, 0xC6  # msgpack's marks for those with a 32-bit size

Fields = dict[str, Any]


def join_docbins(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the bytes of one DocBin with the Docs of all parts, each a DocBin with user data."""
    with tempfile.TemporaryFile() as spool:
        part_sizes: list[int] = []
        sizes: Counter[str] = Counter()
        written: set[str] = set()
        for fields in map(_unpack, parts):
            # A string may come twice, so forgetting only makes the file a little larger.
            written = set() if len(written) > _REMEMBERED_STRINGS else written
            fields["strings"] = [each for each in fields["strings"] if each not in written]
            written.update(fields["strings"])
            sizes.update({name: len(value) for name, value in fields.items()})
            if sizes["tokens"] > MAX_FIELD_BYTES:
                raise SettingError(
                    "A .spacy file holds at most 20 million tokens. Cut the input into several "
                    "files and use --output-dir, or write JSONL."
                )
            part_sizes.append(spool.write(zlib.compress(srsly.msgpack_dumps(fields), 1)))

        def read_parts() -> Iterator[Fields]:
            spool.seek(0)
            return (_unpack(spool.read(size)) for size in part_sizes)

        compressor = zlib.compressobj()
        yield from map(compressor.compress, _pack(read_parts, sizes))
        yield compressor.flush()


def _unpack(part: bytes) -> Fields:
    return srsly.msgpack_loads(zlib.decompress(part))


def _pack(read_parts: Callable[[], Iterator[Fields]], sizes: Counter[str]) -> Iterator[bytes]:
    empty = _unpack(DocBin(store_user_data=True).to_bytes())
    yield struct.pack(">BI", _MAP, len(empty))
    for name, value in empty.items():
        yield srsly.msgpack_dumps(name)
        if name in _SAME_IN_ALL:
            yield srsly.msgpack_dumps(value)
        elif isinstance(value, bytes):
            yield struct.pack(">BI", _BYTES, sizes[name])
            yield from (fields[name] for fields in read_parts())
        else:
            yield struct.pack(">BI", _ARRAY, sizes[name])
            yield from (_items(fields[name]) for fields in read_parts())


def _items(values: list[Any]) -> bytes:
    """Pack an array without its header, which is far faster than packing each item."""
    header = 1 if len(values) < 2**4 else 3 if len(values) < 2**16 else 5
    return srsly.msgpack_dumps(values)[header:]
