"""Converts the records of earlier releases into today's format.

Formats 1 and 2 have an entry for each sentence and layer, `(version, *fields)`, under the name
`ssprpn_LAYER_CHECKSUM`, where the checksum is the CRC-32 of the tokens. Format 2 adds those tokens
under `ssprpn_LAYER_words`.
"""

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc

from ...structures.merging import Merge
from ...structures.words import Words
from .layers import FRAMES, TREE, WORDS, FrameSet
from .records import PREFIX, Record, check_version, mark_lost, our_entries

_OLD_NAMES = (f"{PREFIX}tree_", f"{PREFIX}frames_")


def upgrade(doc: Doc) -> bool:
    """Rewrite the Doc's old records in place, and return whether it had any.

    A record of text that the Doc does not hold, as in an excerpt, is dropped.
    """
    old = [(key, entry) for key, entry in our_entries(doc) if key[1].startswith(_OLD_NAMES)]
    if not old:
        return False
    sentences: dict[tuple[int, int], dict[str, Sequence[Any]]] = defaultdict(dict)
    for (_, name, start, end), (version, *fields) in old:
        check_version(version)
        sentences[start, end][name.removeprefix(PREFIX)] = fields
    text = doc.text
    tokens = [(token.text, token.idx) for token in doc if not token.text.isspace()]
    offsets = [offset for _, offset in tokens]
    for (start, end), entries in sentences.items():
        inside = tokens[bisect_left(offsets, start) : bisect_left(offsets, end)]
        if start >= 0 and inside:
            _upgrade_sentence(doc, start, text[start:end], [word for word, _ in inside], entries)
    for key, _ in old:
        doc.user_data.pop(key, None)
    return True


def _upgrade_sentence(
    doc: Doc, start: int, text: str, tokens: list[str], entries: dict[str, Sequence[Any]]
) -> None:
    """Write today's record for one sentence, from its old entries by name."""
    layers = {name.partition("_")[0] for name in entries}
    found = {name: each for name in sorted(layers) if (each := _find(name, text, tokens, entries))}
    if lost := layers - found.keys():
        mark_lost(doc, start, start + len(text.rstrip()), lost)
    if not found:
        return
    # Tokens may have been merged between the two components. Both layers get the merged ones.
    shared = min((words for words, _ in found.values()), key=lambda words: len(words.texts))
    record = Record(doc, start + len(text) - len(text.lstrip()), start + len(text.rstrip()), tokens)
    record.write(WORDS.name, shared.shifted(len(text.lstrip()) - len(text)))
    for name, (words, fields) in found.items():
        if words != shared:
            if not set(shared.starts) <= set(words.starts):
                continue
            merge = Merge(words.texts, list(map(words.starts.index, shared.starts)))
            if name == "tree":
                fields = TREE.pack(merge.tree(TREE.unpack(fields)))
            else:
                frames, all_predicates = FRAMES.unpack(fields)
                fields = FRAMES.pack(FrameSet(merge.frames(frames), all_predicates))
        record.write(name, fields)


def _find(
    layer: str, text: str, tokens: list[str], entries: dict[str, Sequence[Any]]
) -> tuple[Words, Sequence[Any]] | None:
    """Return the layer's words and fields: for today's tokens, or else for those before a merge."""
    for texts in tokens, entries.get(f"{layer}_words", ()):
        checksum = zlib.crc32("\0".join(texts).encode())
        fields = entries.get(f"{layer}_{checksum:08x}")
        if fields and "".join("".join(texts).split()) == "".join(text.split()):
            return Words.found_in(text, texts), fields
    return None
