"""Reads Penn bracket files, whose trees may take one line or many."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ...structures.sentences import Sentence
from .dialects import Dialect
from .lines import numbered_lines
from .nesting import Group, GroupReader
from .penn import Malformed, TreeBuilder, is_phrase_label, plain_tag

_WORD_FORM = "write each word as (TAG word)"


def read_trees(path: str | Path) -> Iterator[Sentence]:
    """Yield a sentence for each tree that has a word."""
    return (sentence for _, sentence in numbered_trees(path) if sentence.words)


def numbered_trees(path: str | Path) -> Iterator[tuple[int, Sentence]]:
    """Yield each tree's first line and sentence. A failed parse such as `(())` has no words."""
    reader, dialect = GroupReader(), Dialect(Path(path).suffix.lower() == ".psd")
    number = 0
    try:
        for number, line in numbered_lines(path):
            for root in reader.feed(number, line):
                dialect.clean(root)
                yield root.line, build_sentence(root)
        if reader.open:
            raise Malformed("the file ends inside a tree; a ')' is missing")
        if reader.comment_end:
            raise Malformed(f"the file ends inside a comment; a {reader.comment_end!r} is missing")
    except Malformed as problem:
        first = reader.open[0].line if reader.open else number
        where = f" (the tree starts on line {first})" if first != number else ""
        raise InputError.at(path, problem.line or number, f"{problem}{where}") from None


def build_sentence(root: Group) -> Sentence:
    """Return the sentence of one tree, taking the text of each group as a word."""
    builder = TreeBuilder()
    words = []
    pending: list[Group | None] = [root]
    while pending:
        node = pending.pop()
        if node is None:
            builder.close()
            continue
        _check(node)
        if node.text:
            builder.add_word(plain_tag(node.label))
            words.append(node.text)
        else:
            builder.open(node.label)
            pending += [None, *reversed(node.children)]
    return Sentence(tuple(words), builder.finish())


def _check(node: Group) -> None:
    """Refuse whatever could be a word without a tag, which would be lost."""
    untagged = node.stray or (node.children and node.text)
    if not (node.text or node.children or is_phrase_label(node.label)):
        untagged = node.label
    if untagged:
        raise Malformed(
            f"{untagged[:40]!r} has no tag, or a ')' is missing; {_WORD_FORM}", node.line
        )
    if " " in node.text and is_phrase_label(node.label):
        raise Malformed(f"the words {node.text[:40]!r} have no tags; {_WORD_FORM}", node.line)
