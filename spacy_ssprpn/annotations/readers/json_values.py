"""Reads the objects of a JSON or JSONL file, and tells on which line each starts."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ...errors import InputError
from .lines import Lines

MAX_JSON_CHARACTERS = 100_000_000

_SPACE = re.compile(r"\s*")

Objects = Iterator[tuple[int, dict[Any, Any]]]


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object, and refuse a repeated key, whose first value would be lost."""
    values = dict(pairs)
    if len(values) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'an object has the key "{key[:40]}" twice')
    return values


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def json_objects(name: str | Path, lines: Lines) -> Objects:
    """Yield each object with its first line. Only a file with one object a line is streamed."""
    lines = iter(lines)
    for number, line in lines:
        start = line.strip()
        if start.startswith("[") or (start[:1] == "{" and start[-1] in ",[{"):
            yield from _spread_objects(name, number, chain([(number, line)], lines))
        elif start:
            yield from _spread_objects(name, number, [(number, line)])


def _spread_objects(name: str | Path, first: int, lines: Lines) -> Objects:
    text = _whole(name, lines)
    number, counted, at = first, 0, _skip(text, 0)
    in_array = False
    while at < len(text):
        if text[at] == "[]"[in_array]:
            in_array, at = not in_array, _skip(text, at + 1)
            continue
        number, counted = number + text.count("\n", counted, at), at
        try:
            value, end = _DECODER.raw_decode(text, at)
            json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            problem = f"not JSON ({error.msg}, column {error.colno})"
            raise InputError.at(name, first + error.lineno - 1, problem) from None
        except RecursionError:
            raise InputError.at(name, number, "the JSON is nested too deeply") from None
        except UnicodeEncodeError:
            problem = "a \\u escape is half of a surrogate pair, which is not text"
            raise InputError.at(name, number, problem) from None
        except ValueError as error:
            raise InputError.at(name, number, f"not JSON ({error})") from None
        if not isinstance(value, dict):
            problem = 'expected one object a line or an array of them, such as {"text": "Hi."}'
            raise InputError.at(name, number, problem)
        yield number, value
        at = _skip(text, end)
        if in_array and text.startswith(",", at):
            at = _skip(text, at + 1)
    if in_array:
        raise InputError.at(name, number, "not JSON (the file ends inside an array)")


def _whole(name: str | Path, lines: Lines) -> str:
    parts, size = [], 0
    for number, line in lines:
        parts.append(line)
        size += len(line) + 1
        if size > MAX_JSON_CHARACTERS:
            problem = f"over the limit of {MAX_JSON_CHARACTERS:,} characters; use one object a line"
            raise InputError.at(name, number, problem)
    return "\n".join(parts)


def _skip(text: str, at: int) -> int:
    return _SPACE.match(text, at).end()  # type: ignore[union-attr]
