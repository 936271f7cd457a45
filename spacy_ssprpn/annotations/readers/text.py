"""Words without analyses: tokenised text, and the words of CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import InputError
from ...structures.sentences import Sentence
from .lines import MAX_SENTENCE_WORDS, numbered_lines

_CONLLU_COLUMNS = 10
# The ranges of contractions, and the empty nodes of enhanced dependencies.
_NO_WORD = re.compile(r"\d+[-.]\d+")


def read_tokenised(path: str | Path) -> Iterator[Sentence]:
    """One sentence a line, with white space between words."""
    for number, line in numbered_lines(path):
        words = tuple(line.split())
        if len(words) > MAX_SENTENCE_WORDS:
            problem = f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words"
            raise InputError.at(path, number, f"{problem}; put each sentence on its own line")
        if words:
            yield Sentence(words)


def read_conllu(path: str | Path) -> Iterator[Sentence]:
    for _, words in conllu_words(path, numbered_lines(path)):
        yield Sentence(tuple(words))


def conllu_words(
    name: str | Path, lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, list[str]]]:
    """Each sentence's first line and syntactic words. The word numbers say where it starts."""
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
