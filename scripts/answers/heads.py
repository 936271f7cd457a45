"""The heads of NPs and PPs are compared here with those of Universal Dependencies."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from spacy_ssprpn.annotations.phrases.heads import head_of
from spacy_ssprpn.annotations.phrases.syntax import Syntax
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.structures.sentences import Sentence

from ..corpora.ewt import listed_documents

# For each sentence's words: each word's governor, or None for punctuation.
Governors = Mapping[tuple[str, ...], tuple[int | None, ...]]


def read_governors(downloads: Path, split: str) -> Governors:
    """Read each word's governor from the English Web Treebank's dependency files."""
    sentences: list[list[list[str]]] = []
    for _, source in listed_documents(downloads, split):
        for cells in (line.split("\t") for _, line in numbered_lines(source)):
            sentences += [[]] if cells[0] == "1" else []
            if cells[0].isdigit():
                sentences[-1].append(cells)
    return {
        tuple(row[1] for row in rows): tuple(
            None if row[7] == "punct" else int(row[6]) - 1 for row in rows
        )
        for rows in sentences
    }


def judge_heads(sentences: Iterable[Sentence], gold: Governors) -> Iterator[tuple[bool, ...]]:
    """Yield for each longer NP and PP whether our head is UD's, the last word is, and UD has one.

    UD's head is the one word whose governor lies outside. A wrong bracket may hold several.
    """
    for sentence in sentences:
        assert sentence.tree is not None
        syntax, governors = Syntax(sentence.words, sentence.tree), gold[sentence.words]
        for phrase in syntax.phrases:
            inside = range(phrase.start, phrase.end)
            if phrase.label in ("NP", "PP") and len(inside) > 1:
                heads = [at for at in inside if governors[at] not in (None, *inside)]
                yield heads == [head_of(syntax, phrase)], heads == [inside[-1]], len(heads) == 1
