"""Reads back the JSON records of `annotate`, which people may have corrected."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ...structures.frames import Argument, Frame
from ...structures.sentences import Sentence
from ...structures.trees import Bracket, Extent, Tree
from ..printing.brackets import bracket_string, escape, rooted
from .brackets import build_sentence
from .json_values import MAX_JSON_CHARACTERS, json_objects
from .labels import did_you_mean
from .lines import MAX_SENTENCE_WORDS, numbered_lines
from .nesting import GroupReader
from .penn import Malformed, split_label

# Version 2 adds what is derived from trees and frames, such as events, which is not read back.
FORMAT_VERSION = 2

Record = dict[str, Any]

# The keys that each part of a sentence may have, besides "text", "start" and "end".
_KEYS = {
    "sentences": {
        "tokens",
        "plain_text",
        "language",
        "tree",
        "constituents",
        "frames",
        "events",
        "triples",
    },
    "tokens": {"tag", "word", "intended", "referent"},
    "constituents": {"label", "functions", "probability", "head"},
    "frames": {
        "predicate",
        "roleset",
        "particles",
        "arguments",
        "factuality",
        "names",
        "explanation",
    },
    "arguments": {"label", "score", "name", "head"},
}


class RecordSentence(NamedTuple):
    """Holds a sentence with the character offsets of its words in the record's text."""

    sentence: Sentence
    offsets: list[Extent]


def numbered_records(path: str | Path) -> Iterator[tuple[int, Sentence]]:
    """Yield each sentence with the line on which its record starts."""
    for number, record in json_objects(path, numbered_lines(path, MAX_JSON_CHARACTERS)):
        for sentence, _ in record_sentences(path, number, record):
            yield number, sentence


def record_sentences(name: str | Path, line: int, record: Record) -> list[RecordSentence]:
    """Return the sentences of one record. `name` and `line` say where it is, for errors."""
    found, where = [], ""
    try:
        if _field(record, "version", int, FORMAT_VERSION) > FORMAT_VERSION:
            raise Malformed(f"the record has version {record['version']}; upgrade spacy-ssprpn")
        text = _field(record, "text", str)
        for index, sentence in enumerate(_records(record, "sentences"), 1):
            where = f"sentence {index}: "
            found.append(_SentenceReader(text, sentence).read())
        where = ""
        if misplaced := sorted(_KEYS["sentences"].intersection(record)):
            raise Malformed(f'"{misplaced[0]}" belongs inside one of the "sentences"')
        covered = [offsets for each in found for offsets in each.offsets]
        covered += (_place(text, each) for each in _records({"markup": []} | record, "markup"))
        _check_coverage(text, sorted(covered))
    except Malformed as problem:
        raise InputError.at(name, line, f"{where}{problem}") from None
    return found


def _check_coverage(text: str, offsets: list[Extent]) -> None:
    """Refuse a record with text that is in no token, since that text would be lost."""
    for (_, start), (end, _) in pairwise([(0, 0), *offsets, (len(text), len(text))]):
        if missed := text[start:end].strip():
            raise Malformed(
                f'{missed[:40]!r} of "text" is in no token (characters {start} to {end}); give it '
                'tokens. To leave a sentence unannotated, keep only its "tokens"'
            )


class _SentenceReader:
    """Reads one sentence of a record.

    A record says some things twice. Where the two differ it is refused, since either could be the
    correction.
    """

    def __init__(self, text: str, record: Record) -> None:
        self._text, self._record = text, record
        self._tokens = _records(record, "tokens")
        if len(self._tokens) > MAX_SENTENCE_WORDS:
            raise Malformed(f"it is over the limit of {MAX_SENTENCE_WORDS:,} words")
        self._places = places = [_place(text, token) for token in self._tokens]
        self._words = tuple(
            _field(token, "word", str, text[start:end])
            for token, (start, end) in zip(self._tokens, places, strict=True)
        )
        if _overlap(places) or not all(word.strip() for word in self._words):
            raise Malformed("tokens must be in order, not overlap and not be white space")
        self._starts = {start: index for index, (start, _) in enumerate(places)}
        self._ends = {end: index + 1 for index, (_, end) in enumerate(places)}

    def read(self) -> RecordSentence:
        if "text" in self._record and _squeezed(self._record["text"]) != _squeezed(*self._words):
            raise Malformed('its "text" differs from its tokens')
        return RecordSentence(Sentence(self._words, self._tree(), self._frames()), self._places)

    def _frames(self) -> tuple[Frame, ...] | None:
        if self._record.get("frames") is None:
            return None
        frames = map(self._frame, _records(self._record, "frames"))
        ordered = tuple(sorted(frames, key=lambda frame: frame.predicate))
        if len({frame.predicate for frame in ordered}) < len(ordered):
            raise Malformed("two frames have the same predicate")
        return ordered

    def _extent(self, item: Record) -> Extent:
        start, end = _place(self._text, item)
        if start not in self._starts or end not in self._ends:
            raise Malformed(f"characters {start} to {end} are not whole tokens of the sentence")
        return self._starts[start], self._ends[end]

    def _word(self, item: Record) -> int:
        start, end = self._extent(item)
        if end - start > 1:
            raise Malformed("a predicate or particle must be one token")
        return start

    def _frame(self, item: Record) -> Frame:
        predicate = self._word(_field(item, "predicate", dict))
        particles = sorted(map(self._word, _records({"particles": []} | item, "particles")))
        arguments = sorted(
            Argument(*self._extent(each), _label(each, "label"), _number(each, "score"))
            for each in _records(item, "arguments")
        )
        pieces = [(at, at + 1) for at in (predicate, *particles)] + [a[:2] for a in arguments]
        if _overlap(sorted(pieces)):
            raise Malformed(f"the parts of the frame on {self._words[predicate]!r} overlap")
        factuality = None if item.get("factuality") is None else _number(item, "factuality")
        names = _field(item, "names", dict, {})
        named = tuple((role, _label(names, role)) for role in names)
        roleset = _field(item, "roleset", str).strip()
        return Frame(predicate, roleset, tuple(arguments), tuple(particles), factuality, named)

    def _tree(self) -> Tree | None:
        """Return the tree that "tree" or "constituents" gives. The two must agree."""
        printed = None if self._record.get("tree") is None else self._printed_tree()
        if self._record.get("constituents") is None:
            return printed
        listed = self._listed_tree(printed)
        if printed is None:
            return listed
        has_functions = any(printed.functions or ()) and any(listed.functions or ())
        if self._bare(printed) != self._bare(listed) or (
            has_functions and rooted(printed).functions != rooted(listed).functions
        ):
            raise Malformed(
                '"tree" differs from "constituents" and the tokens\' tags; delete whichever of '
                '"tree" and "constituents" you did not correct'
            )
        if printed.functions and not has_functions:
            return replace(listed, functions=printed.functions[-len(listed.brackets) :])
        return listed

    def _bare(self, tree: Tree) -> str:
        return bracket_string(self._words, Tree(tree.tags, tree.brackets))

    def _printed_tree(self) -> Tree:
        reader = GroupReader()
        roots = list(reader.feed(1, _field(self._record, "tree", str).replace("\n", " ")))
        if len(roots) != 1 or reader.open:
            raise Malformed('"tree" must be one tree, with every bracket closed')
        sentence = build_sentence(roots[0])
        if [*map(escape, sentence.words)] != [*map(escape, self._words)]:
            raise Malformed('the words of "tree" differ from the tokens')
        assert sentence.tree is not None
        return sentence.tree

    def _listed_tree(self, printed: Tree | None) -> Tree:
        tags = (
            printed.tags[index] if printed and "tag" not in token else _label(token, "tag")
            for index, token in enumerate(self._tokens)
        )
        items = sorted(
            ((self._extent(item), item) for item in _records(self._record, "constituents")),
            key=lambda pair: (pair[0][0], -pair[0][1]),
        )
        brackets, functions = [], []
        for extent, item in items:
            category, suffixes = split_label(_label(item, "label"))
            brackets.append(Bracket(*extent, category))
            functions.append(suffixes or tuple(map(str, _field(item, "functions", list, []))))
        has_functions = any(functions) or any("functions" in item for _, item in items)
        has_probabilities = items and all(item.get("probability") is not None for _, item in items)
        tree = Tree(
            tuple(tags),
            tuple(brackets),
            tuple(functions) if has_functions else None,
            tuple(_number(item, "probability") for _, item in items) if has_probabilities else None,
        )
        for bracket, parent in zip(brackets, tree.parents(), strict=True):
            if parent is not None and brackets[parent].end < bracket.end:
                raise Malformed(
                    f"the constituents {brackets[parent].label} and {bracket.label} cross"
                )
        return tree


def _squeezed(*texts: object) -> str:
    return "".join(part for text in texts for part in str(text).split())


def _place(text: str, item: Record) -> Extent:
    """Return an item's character offsets, which must agree with any text that it quotes."""
    start, end = _field(item, "start", int), _field(item, "end", int)
    if not 0 <= start < end <= len(text):
        raise Malformed(f"characters {start} to {end} are no part of the text")
    if item.get("text", text[start:end]) != text[start:end]:
        raise Malformed(
            f"characters {start} to {end} are {text[start:end][:40]!r}, not "
            f'{str(item["text"])[:40]!r}; correct "start" and "end", or delete that "text"'
        )
    return start, end


def _overlap(extents: list[Extent]) -> bool:
    return any(left[1] > right[0] for left, right in pairwise(extents))


def _field(item: Record, name: str, kind: Any, default: Any = None) -> Any:
    value = default if item.get(name) is None else item[name]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, kind):
        raise Malformed(
            f'"{name}" is missing or of the wrong type; expected what `annotate` writes'
        )
    return value


def _records(item: Record, name: str) -> list[Record]:
    """Return the objects that are listed under a key, and refuse any key that they cannot have."""
    records = [_field({name: each}, name, dict) for each in _field(item, name, list)]
    known = {"text", "start", "end", *_KEYS.get(name, ())}
    for key in (key for record in records for key in record if key not in known):
        if not key.startswith("_"):
            hint = did_you_mean(key, known) or '; start a key of your own with "_"'
            raise Malformed(f'"{name}" has the unknown key "{key[:40]}"{hint}')
    return records


def _label(item: Record, name: str) -> str:
    if not (label := _field(item, name, str).strip()):
        raise Malformed(f'a "{name}" is empty')
    return str(label)


def _number(item: Record, name: str) -> float:
    if not 0 <= (value := _field(item, name, int | float, 1.0)) <= 1.001:
        raise Malformed(f'a "{name}" is {value}, and must be from 0 to 1')
    return float(value)
