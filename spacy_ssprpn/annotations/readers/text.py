"""Reads words without analyses, from tokenised text and from CoNLL-U."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ...structures.sentences import Sentence
from .lines import MAX_SENTENCE_WORDS, Lines, numbered_lines

_CONLLU_COLUMNS = 10
# These IDs are no words: multiword tokens (1-2) and empty nodes (1.1).
_NO_WORD = re.compile(r"\d+[-.]\d+")


def numbered_tokenised(path: str | Path) -> Iterator[tuple[int, Sentence]]:
    """Yield each line's number and sentence, whose words are parted by white space."""
    for number, line in numbered_lines(path):
        words = tuple(line.split())
        if len(words) > MAX_SENTENCE_WORDS:
            problem = f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words"
            raise InputError.at(path, number, f"{problem}; put each sentence on its own line")
        if words:
            yield number, Sentence(words)


def numbered_conllu(path: str | Path) -> Iterator[tuple[int, Sentence]]:
    """Yield each sentence of a CoNLL-U file with the number of its first line."""
    for number, words in conllu_words(path, numbered_lines(path)):
        yield number, Sentence(tuple(words))


def conllu_words(name: str | Path, lines: Lines) -> Iterator[tuple[int, list[str]]]:
    """Yield each sentence's first line and words. A new sentence starts at each word number 1."""
    first, words = 0, list[str]()
    for number, line in lines:
        line = line.strip()
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        if not line or line.startswith("#") or _NO_WORD.fullmatch(cells[0]):
            continue
        if cells[0] == "1":
            if words:
                yield first, words
            first, words = number, []
        if len(cells) != _CONLLU_COLUMNS or cells[0] != str(len(words) + 1) or not cells[1]:
            problem = f"expected word {len(words) + 1} or 1, in CoNLL-U's ten tab-separated columns"
            raise InputError.at(name, number, problem)
        if len(words) == MAX_SENTENCE_WORDS:
            problem = f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words"
            raise InputError.at(name, number, problem)
        words.append(cells[1])
    if words:
        yield first, words
