r"""Writes and reads the marked format, in which people correct sentences by hand.

    words: They gave it up .
    tree:  (S (NP-SBJ (PRP They)) (VP (VBD gave) (NP (PRP it)) (PRT (RP up))) (. .))
    frame: [ARG0 They] [give_up.07 gave] [ARG1 it] [C-V up] .

Each field starts with its key and may run over several lines, so blank lines and indentation mean
nothing. A backslash makes the mark after it plain text, and `\u0020` is a space inside a word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...structures.frames import PARTICLE, Argument, Frame, pieces
from ...structures.nodes import LinkedTree
from ...structures.sentences import Sentence
from ...structures.trees import Bracket, Tree
from ...structures.words import composed
from .labels import did_you_mean
from .lines import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS, numbered_lines
from .penn import Malformed, unescape

FORMAT_VERSION = 1
HEADER = f"""\
# Correct the trees and frames. Delete each sentence that you have not checked.
# A frame marks its predicate as [feed.01 fed], each role as [ARG0 Ann], and a particle as [C-V up].
version: {FORMAT_VERSION}
"""

_KEYS = ("words", "tree", "frame", "names", "predicates", "functions", "version")
_KEY = re.compile(rf"\s*(?:({'|'.join(_KEYS)})\s*:|([a-z]+):(?=\s))", re.IGNORECASE)
_HIDDEN = r"\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff"
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(\W))")
_FRAME_TOKEN = re.compile(r"[\[\]]|(?:\\\S?|[^\s\\\[\]])+")
_TREE_TOKEN = re.compile(r"[()]|(?:\\\S?|[^\s\\()])+")
_NO_WORDS = 'a sentence has to start with "words:"'
# A phrase of more words than this is spread over several lines.
_WORDS_ON_A_LINE = 7
_MAX_INDENTS = 30


class Field(NamedTuple):
    """Holds a key such as "frame", in lower case, with the numbered lines of its value."""

    key: str
    lines: list[tuple[int, str]]

    @property
    def text(self) -> str:
        return " ".join(line for _, line in self.lines).strip()


def marked_text(sentence: Sentence) -> str:
    """Return one sentence in the marked format, which leaves out only the model's scores."""
    words = [escaped(word, "[]") for word in sentence.words]
    lines = [f"words: {' '.join(words)}"]
    if (tree := sentence.tree) is not None:
        lines.append(f"tree:  {_tree_text(sentence.words, tree)}")
        if tree.functions is not None and not any(tree.functions):
            lines.append("functions: none")
    for frame in sentence.frames or ():
        lines.append(f"frame: {_frame_text(words, frame)}")
        if names := [f"[{escaped(role, '[]')} {_name_text(name)}]" for role, name in frame.names]:
            lines.append(f"names: {' '.join(names)}")
    if sentence.frames is not None and not (sentence.frames and sentence.all_predicates):
        lines.append(f"predicates: {'none' if sentence.all_predicates else 'some'}")
    return "\n".join(lines) + "\n"


def escaped(text: str, marks: str = "") -> str:
    """Return a text as one token, with a backslash before each of the marks."""
    return re.sub(
        rf"([\\{re.escape(marks)}])|[{_HIDDEN}]",
        lambda found: f"\\{found[1]}" if found[1] else f"\\u{ord(found[0]):04x}",
        text,
    )


def _name_text(name: str) -> str:
    return " ".join(escaped(word, "[]") for word in name.split())


def _frame_text(words: Sequence[str], frame: Frame) -> str:
    # The dot is what tells a roleset from a role.
    needs_dot = "." not in frame.roleset[:-1] or frame.roleset.endswith(".")
    spans = [(frame.predicate, frame.predicate + 1, escaped(frame.roleset, "[]") + "." * needs_dot)]
    spans += [(start, end, escaped(label, "[].")) for start, end, label, _ in pieces(frame)]
    marked = list(words)
    for start, end, label in spans:
        marked[start] = f"[{label} {marked[start]}"
        marked[end - 1] += "]"
    return " ".join(marked)


def _tree_text(words: Sequence[str], tree: Tree) -> str:
    """Return a tree in brackets. A long phrase starts a line at each phrase inside it."""
    linked = LinkedTree(tree, words)
    functions = dict(zip(linked.phrases, tree.functions or (), strict=False))
    parts, depth, closed = [], 0, 0
    for node in linked.root.walk():
        if not (parent := node.parent):
            continue
        is_long = parent.end - parent.start > _WORDS_ON_A_LINE
        if node.index and is_long and (node.children or closed):
            parts.append("\n" + " " * (len("tree:  ") + min(depth, _MAX_INDENTS)))
        elif parts:
            parts.append(" ")
        if node.children:
            labels = (node.label, *functions.get(node, ()))
            parts.append("(" + "-".join(escaped(label, "()-") for label in labels))
            depth += 1
            continue
        closed = 0
        while parent.parent and parent.end == node.end:
            parent, closed = parent.parent, closed + 1
        parts.append(f"({escaped(node.label, '()')} {escaped(node.word, '()')})" + ")" * closed)
        depth -= closed
    return "".join(parts)


def numbered_marked(path: str | Path) -> Iterator[tuple[int, Sentence]]:
    """Yield each sentence of a marked file with the number of its `words:` line."""
    first, sentence, number = 0, None, 0
    try:
        for field in _fields(path):
            number = field.lines[0][0]
            if field.key == "version":
                if field.lines[1:]:
                    raise Malformed(_NO_WORDS, field.lines[1][0])
                if field.text != str(FORMAT_VERSION):
                    raise Malformed(f"this is version {field.text[:10]!r}; upgrade spacy-ssprpn")
            elif field.key == "words":
                if sentence is not None:
                    yield first, _in_order(sentence)
                first, sentence = number, Sentence(_read_words(field.text))
            elif sentence is None:
                raise Malformed(_NO_WORDS)
            else:
                sentence = _with_field(sentence, field)
    except Malformed as problem:
        raise InputError.at(path, problem.line or number, str(problem)) from None
    if sentence is not None:
        yield first, _in_order(sentence)


def _fields(path: str | Path) -> Iterator[Field]:
    """Yield the fields of a file, without comments and without a title above the first."""
    field, size = None, 0
    for number, line in numbered_lines(path, MAX_SENTENCE_CHARACTERS):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key = _KEY.match(line)
        if key and key[1]:
            if field:
                yield field
            field, size = Field(key[1].lower(), [(number, line[key.end() :])]), 0
        elif key and (field or did_you_mean(key[2], _KEYS)):
            hint = did_you_mean(key[2], _KEYS) or f"; the keys are {', '.join(_KEYS)}"
            raise Malformed(f"{key[2]!r} is not a key{hint}", number)
        elif field:
            field.lines.append((number, line))
            if (size := size + len(line)) > MAX_SENTENCE_CHARACTERS:
                raise Malformed(f"over the limit of {MAX_SENTENCE_CHARACTERS:,} characters", number)
        elif line.lstrip()[0] in "[(":
            raise Malformed(_NO_WORDS, number)
    if field:
        yield field


def _with_field(sentence: Sentence, field: Field) -> Sentence:
    """Return the sentence with what a field adds. Its frames stay in the order of their lines."""
    tree, frames, value = sentence.tree, sentence.frames or (), field.text.lower()
    if field.key == "tree" and tree is None:
        return replace(sentence, tree=_read_tree(field, sentence.words))
    if field.key == "frame":
        words, frame = read_frame(field.text)
        _check_words(words, sentence.words)
        if any(frame.predicate == other.predicate for other in frames):
            raise Malformed(f"{words[frame.predicate]!r} already has a frame")
        return replace(sentence, frames=(*frames, frame))
    if field.key == "names" and frames:
        words, spans = _read_spans(field.text)
        if sum(end - start for start, end, _ in spans) < len(words):
            raise Malformed("put each name in brackets with its role, as in [ARG0 buyer]")
        names = [(_unescaped(role), " ".join(words[start:end])) for start, end, role in spans]
        named = replace(frames[-1], names=(*frames[-1].names, *names))
        return replace(sentence, frames=(*frames[:-1], named))
    if field.key == "predicates" and value in ("none", "some"):
        return replace(sentence, frames=frames, all_predicates=value == "none")
    if field.key == "functions" and value == "none" and tree is not None:
        functions = tree.functions or ((),) * len(tree.brackets)
        return replace(sentence, tree=replace(tree, functions=functions))
    problems = {
        "tree": 'the sentence already has a tree; start the next one with "words:"',
        "names": '"names:" has to follow the frame that it describes',
        "predicates": '"predicates:" has to be none or some',
        "functions": '"functions:" has to be none, and to follow a tree',
    }
    raise Malformed(problems[field.key])


def _in_order(sentence: Sentence) -> Sentence:
    frames = sentence.frames and tuple(sorted(sentence.frames, key=lambda frame: frame.predicate))
    return replace(sentence, frames=frames)


def _read_words(text: str) -> tuple[str, ...]:
    tokens = _FRAME_TOKEN.findall(text)
    if "[" in tokens or "]" in tokens:
        raise Malformed(r'mark roles on a "frame:" line, and write a bracket in the text as \[')
    if not 0 < len(tokens) <= MAX_SENTENCE_WORDS:
        raise Malformed(f"a sentence has to have from 1 to {MAX_SENTENCE_WORDS:,} words")
    words = tuple(map(_unescaped, tokens))
    if not all(map(str.strip, words)):
        raise Malformed("a word cannot be white space")
    return words


def read_frame(text: str) -> tuple[tuple[str, ...], Frame]:
    """Return the words and the frame of a line such as `[ARG0 Ann] [sleep.01 slept] .`"""
    words, spans = _read_spans(text)
    predicates = [span for span in spans if "." in _ESCAPE.sub("", span.label)]
    if not predicates:
        raise Malformed("mark the predicate with its roleset, as in [feed.01 fed]")
    if len(predicates) > 1:
        raise Malformed('this marks two predicates; start a line with "frame:" for each')
    ((at, end, roleset),) = predicates
    if end - at > 1:
        raise Malformed(f"a predicate is one word; mark a particle as [{PARTICLE} up]")
    roles = [Argument(start, end, _unescaped(label)) for start, end, label in spans if start != at]
    particles = [k for role in roles if role.label == PARTICLE for k in range(*role[:2])]
    arguments = [role for role in roles if role.label != PARTICLE]
    roleset = _unescaped(roleset).removesuffix(".")
    return words, Frame(at, roleset, tuple(arguments), tuple(particles))


def _read_spans(text: str) -> tuple[tuple[str, ...], list[Bracket]]:
    """Return the words of a line and its marked spans, whose labels are still escaped."""
    words: list[str] = []
    spans: list[Bracket] = []
    label, start = None, 0
    tokens = iter(_FRAME_TOKEN.findall(text))
    for token in tokens:
        if token == "[" and label is None:
            label, start = next(tokens, ""), len(words)
        elif token == "[":
            break
        elif token != "]":
            words.append(_unescaped(token))
        elif label is None or label in "[]" or start == len(words):
            raise Malformed("a ] has to close a label and its words, as in [ARG0 Ann]")
        else:
            spans.append(Bracket(start, len(words), label))
            label = None
    if label is not None:
        raise Malformed(f"[{label[:40]} lacks its ]; marks cannot nest")
    return tuple(words), spans


def _read_tree(field: Field, words: Sequence[str]) -> Tree:
    """Read a tree with its labels exactly as they stand, unlike the reader of treebanks."""
    tokens = [
        (token, number) for number, line in field.lines for token in _TREE_TOKEN.findall(line)
    ]
    # With "w" for each label or word, a leaf is "(ww)" and the start of a phrase is "(w".
    shape = "".join(token if token in "()" else "w" for token, _ in tokens)
    tags: list[str] = []
    brackets: list[Bracket] = []
    unclosed: list[int] = []
    for piece in re.finditer(r"\(ww\)|\(w(?=\()|.", shape):
        (label, number), found = tokens[piece.start() + (len(piece[0]) > 1)], piece[0]
        if found == "(ww)":
            word = _unescaped(tokens[piece.start() + 2][0])
            expected = words[len(tags) : len(tags) + 1]
            # A tree that was pasted from elsewhere may have -LRB- for a bracket.
            _check_words([word if word in expected else unescape(word)], expected, number)
            tags.append(_unescaped(label))
        elif found == "(w":
            unclosed.append(len(brackets))
            brackets.append(Bracket(len(tags), 0, label))
        elif found == ")" and unclosed:
            index = unclosed.pop()
            brackets[index] = brackets[index]._replace(end=len(tags))
        else:
            expected_form = "write a word as (TAG word), and a phrase as (LABEL (…) (…))"
            raise Malformed("a ) closes no bracket" if found == ")" else expected_form, number)
    if unclosed:
        raise Malformed(f"the tree lacks {len(unclosed)} closing bracket(s)")
    _check_words([], words[len(tags) :])
    if brackets and brackets[0].label in ("ROOT", "TOP"):
        del brackets[0]
    labels = [_label_parts(bracket.label) for bracket in brackets]
    functions = tuple(parts[1:] for parts in labels)
    plain = (b._replace(label=parts[0]) for b, parts in zip(brackets, labels, strict=True))
    return Tree(tuple(tags), tuple(plain), functions if any(functions) else None)


def _label_parts(label: str) -> tuple[str, ...]:
    """Split a phrase's label into its category and function tags, and drop any index."""
    category, *tags = re.findall(r"(?:\\.|[^-])+", label) or [label]
    return tuple(map(_unescaped, [category, *(tag for tag in tags if not tag.isdigit())]))


def _check_words(found: Sequence[str], words: Sequence[str], line: int | None = None) -> None:
    for ours, theirs in zip_longest(found, words, fillvalue=""):
        if ours != theirs and composed(ours) != composed(theirs):
            here, there = (repr(word[:40]) if word else "nothing" for word in (ours, theirs))
            raise Malformed(f'this has {here} where the "words:" line has {there}', line)


def _unescaped(token: str) -> str:
    return _ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), token)
