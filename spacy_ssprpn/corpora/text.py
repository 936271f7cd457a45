"""Tokenised text: one sentence a line, with white space between words."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..structures.sentences import Sentence
from .lines import MAX_SENTENCE_WORDS, numbered_lines


def read_tokenised(path: str | Path) -> Iterator[Sentence]:
    for number, line in numbered_lines(path):
        words = tuple(line.split())
        if len(words) > MAX_SENTENCE_WORDS:
            problem = f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words"
            raise InputError.at(path, number, f"{problem}; put each sentence on its own line")
        if words:
            yield Sentence(words)
