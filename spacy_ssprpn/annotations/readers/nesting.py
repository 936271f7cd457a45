"""Reads nested brackets, and skips the comments and markup between trees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .lines import MAX_DEPTH, MAX_SENTENCE_WORDS
from .penn import MAX_PHRASES, Malformed, is_phrase_label

_MAX_NODES = MAX_PHRASES + 5 * MAX_SENTENCE_WORDS
_PIECE = re.compile(r"[()]|[^()]+")
_BLANKS = re.compile(r"[ \t]+")
_BETWEEN_TREES = re.compile(
    r"""\s+
    | (?:\#|%%|;;|//|\*x\*).*    # a comment, or the Treebank's copyright banner
    | <(\w+)[^<>]*>[^<>(]*</\1>  # the Chinese Treebank's headers
    | <[^<>]*>
    """,
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"[^()\t]*\t\s*(?=\()|[^()\s]+\s+(?=\()")
_BLOCK_COMMENTS = {"/*": "*/", "/~*": "*~/"}
_BRACKET_WORD = re.compile(r"\(([^\s()]+)[ \t]+(\\\(|\\\)|[()](?=\)))")
_ESCAPING_TAGS = {"-RRB-", "grm", "lemma"}


@dataclass(slots=True)
class Group:
    """Holds a pair of brackets as written in a file, before it is made into a tree.

    `text` stands between the label and the first child, and `stray` is any text that comes later.
    """

    line: int
    label: str = ""
    text: str = ""
    stray: str = ""
    children: list["Group"] = field(default_factory=list)

    def walk(self) -> Iterator["Group"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


class GroupReader:
    """Takes a file line by line, and yields each outermost group once it is closed."""

    def __init__(self) -> None:
        self.open: list[Group] = []
        self.comment_end = ""
        self._nodes = 0
        self._escapes_brackets = False

    def feed(self, number: int, line: str) -> Iterator[Group]:
        """Read one line, and yield the outermost groups that end on it."""
        line = _BRACKET_WORD.sub(self._spell_out, line.replace("($( ", "($-LRB- "))
        at = 0
        while at < len(line):
            if not self.open and (skipped := self._skip(line, at)) > at:
                at = skipped
                continue
            piece = _PIECE.match(line, at)[0]  # type: ignore[index]
            at += len(piece)
            if piece == "(":
                self._open(number)
            elif not self.open:
                found = f"expected '(' to start a tree, found {piece.split()[0][:40]!r}"
                raise Malformed("')' closes no bracket" if piece == ")" else found)
            elif piece != ")":
                self._add_text(piece.strip())
            elif (node := self.open.pop()) and not self.open:
                yield node

    def _skip(self, line: str, at: int) -> int:
        """Return the end of the comment, markup or identifier at this place, if there is one."""
        if self.comment_end:
            end = line.find(self.comment_end, at)
            if end < 0:
                return len(line)
            at, self.comment_end = end + len(self.comment_end), ""
            return at
        for start, end_mark in _BLOCK_COMMENTS.items():
            if line.startswith(start, at):
                self.comment_end = end_mark
                return at + len(start)
        match = _BETWEEN_TREES.match(line, at) or (not at and _IDENTIFIER.match(line))
        return match.end() if match else at

    def _open(self, number: int) -> None:
        node = Group(number)
        self._nodes = self._nodes + 1 if self.open else 1
        if len(self.open) > MAX_DEPTH:
            raise Malformed(f"brackets nest deeper than the limit of {MAX_DEPTH:,}")
        if self._nodes > _MAX_NODES:
            limits = f"{MAX_SENTENCE_WORDS:,} words or {MAX_PHRASES:,} phrases"
            raise Malformed(f"the tree is over the limit of {limits}")
        if self.open:
            parent = self.open[-1]
            if len(self.open) > 1 and not parent.label:
                raise Malformed("a bracket has no label, or the tree before it lacks a ')'")
            parent.children.append(node)
        self.open.append(node)

    def _add_text(self, text: str) -> None:
        node = self.open[-1]
        if node.children:
            node.stray = node.stray or text
            return
        if text and not node.label:
            node.label, text = (*text.split(maxsplit=1), "")[:2]
        if text:
            node.text = f"{node.text} {_BLANKS.sub(' ', text)}".lstrip()

    def _spell_out(self, match: re.Match[str]) -> str:
        """Replace a word that is itself a bracket with its Penn escape, such as `-LRB-`."""
        tag, word = match.groups()
        self._escapes_brackets |= word == "\\("
        if word == "\\)":
            is_word = self._escapes_brackets or tag in _ESCAPING_TAGS
        else:
            is_word = word == "\\(" or not (is_phrase_label(tag) or tag == "COMMENT")
        return f"({tag} -{'L' if word[-1] == '(' else 'R'}RB-" if is_word else match[0]
