"""Finds typos in corrected sentences and refuses them, before a model learns them."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

from ...errors import InputError
from .formats import Entry
from .labels import (
    FUNCTION,
    PHRASE,
    ROLE,
    TAG,
    Inventory,
    Label,
    labels_in,
    meant_label,
    standard_labels,
)
from .lines import MAX_SENTENCE_CHARACTERS, numbered_lines

_TREE_KINDS = (TAG, PHRASE, FUNCTION)
# Trees with a larger share of unknown labels follow another scheme, whose short tags are no typos.
_OTHER_SCHEME_SHARE = 0.25
_SHOWN_PROBLEMS = 10
_CORE_ROLE = re.compile("ARG[0-9A]")
# Published corpora in these formats have a few frames that repeat a numbered role.
_MAY_REPEAT_ROLES = ("columns", "spacy")


class Proofreader:
    """Collects the mistyped labels and repeated roles of many sentences, and reports them together.

    `known` has a model's labels, which count beside the standard ones. `intended` has the names of
    new labels that the user vouches for.
    """

    def __init__(self, known: Inventory, intended: Collection[str] = ()) -> None:
        self._counts: Counter[Label] = Counter()
        self.role_names: dict[str, dict[str, str]] = {}  # by roleset and label
        self._known, self._intended = known, intended
        self._first_uses: dict[Label, tuple[Entry, int]] = {}
        self._problems: list[tuple[Entry, int, str, str]] = []  # with a word, and text to look for

    def read(self, entry: Entry) -> None:
        """Take note of a sentence's labels, role names and repeated roles."""
        for label, place in labels_in(entry.sentence):
            self._counts[label] += 1
            if self._counts[label] == 1:
                self._first_uses[label] = entry, place[0]
        for frame in entry.sentence.frames or ():
            roles = [argument.label for argument in frame.arguments]
            twice = [each for each in roles if roles.count(each) > 1 and _CORE_ROLE.fullmatch(each)]
            if twice and entry.file.format not in _MAY_REPEAT_ROLES:
                problem = f"{frame.roleset} has {twice[0]} twice; a second piece is C-{twice[0]}"
                self._problems.append((entry, frame.predicate, frame.roleset, problem))
            for role, name in frame.names:
                self._first_uses.setdefault(Label(ROLE, role), (entry, frame.predicate))
                earlier = self.role_names.setdefault(frame.roleset, {}).setdefault(role, name)
                if earlier != name:
                    problem = f"{role} of {frame.roleset} is named both {earlier!r} and {name!r}"
                    self._problems.append((entry, frame.predicate, name, problem))

    def finish(self) -> None:
        """Raise an error that lists the slips, if there are any."""
        problems, remedy = list(self._problems), ""
        unknown = [label for label in self._first_uses if not self._is_accepted(label)]
        if self._is_other_scheme(unknown):
            unknown = [label for label in unknown if label.kind not in _TREE_KINDS]
        for label in unknown:
            entry, at = self._first_uses[label]
            if problem := self._typo(label, entry.sentence.words[at]):
                text = f"-{label.name}" if label.kind == FUNCTION else label.name
                problems.append((entry, at, text, problem))
                remedy = remedy or f"\nIf a label is new on purpose, pass --new-label {label.name}"
        if problems:
            problems.sort(key=lambda each: (each[0].file.path, each[0].line))
            lines = [_located(*each) for each in problems[:_SHOWN_PROBLEMS]]
            more = len(problems) - len(lines)
            raise InputError("\n".join(lines) + f"\nand {more:,} more" * bool(more) + remedy)

    def _typo(self, label: Label, word: str) -> str | None:
        """Say what is wrong with an unknown label, or return None if it seems to be truly new."""
        kind, name = label
        if kind == TAG and name in standard_labels(PHRASE):
            return f"{name} is a phrase label; did you mean ({name} (TAG {word}))?"
        meant = meant_label(label, word, self._known.get(kind) or standard_labels(kind))
        return meant and f"unknown {kind} {name}; did you mean {meant}?"

    def _is_accepted(self, label: Label) -> bool:
        kind, name = label
        base = re.sub("^[RC]-", "", name) if kind == ROLE else name
        sources = (self._intended, self._known.get(kind, ()), standard_labels(kind))
        return any(name in each or base in each for each in sources)

    def _is_other_scheme(self, unknown: Collection[Label]) -> bool:
        """Tell whether many of the trees' labels are unknown, and not just in their letter case."""
        foreign = sum(
            self._counts[label]
            for label in unknown
            if label.kind in _TREE_KINDS and label.name.upper() not in standard_labels(label.kind)
        )
        total = sum(count for label, count in self._counts.items() if label.kind in _TREE_KINDS)
        return foreign > _OTHER_SCHEME_SHARE * total


def _located(entry: Entry, at: int, text: str, problem: str) -> str:
    """Return a problem with its file, the line on which `text` stands, and the words around it."""
    context = " ".join(entry.sentence.words[max(0, at - 3) : at + 4])[:80]
    if entry.file.format == "spacy":
        return f"{entry.file.path}: sentence {entry.line}: {problem} (in {context!r})"
    number = entry.line
    if entry.file.format != "jsonl" and entry.file.path.is_file():
        lines = islice(numbered_lines(entry.file.path, MAX_SENTENCE_CHARACTERS), number - 1, None)
        token = re.compile(rf"((?=-)|(?<![\w.-])){re.escape(text)}(?!\w)")
        number = next((number for number, line in lines if token.search(line)), number)
    return f"{entry.file.path}:{number}: {problem} (in {context!r})"
