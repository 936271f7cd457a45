"""Lists the pronouns and noun phrases of Docs, with what their trees say about each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ...structures.trees import Tree

# A pronoun's kind is its place in this table, which has a row for each gender and number.
GENDERS, FORMS, POSSESSIVE = 4, 4, 2
_TABLE = "he him his himself  she her hers herself  it it its itself  they them theirs themselves"
_KINDS = {form: _TABLE.split().index(form) for form in _TABLE.split()}
_KINDS["their"] = _KINDS["theirs"]
PRONOUNS = {spell(f): kind for f, kind in _KINDS.items() for spell in (str, str.title, str.upper)}
# The kinds of noun phrase follow those of the pronouns.
NAME, NAMES, NOUN, NOUNS, OTHER, GROUP = range(GENDERS * FORMS, GENDERS * FORMS + 6)
_HEAD_TAGS = {"NNP": NAME, "NNPS": NAMES, "NN": NOUN, "NNS": NOUNS, "CC": GROUP}
_HEAD_TAGS |= dict.fromkeys(("CD", "DT", "JJ", "JJS"), OTHER)
_AFTER_HEAD = frozenset({"POS", "CC", ",", "''"})
SUBJECT, OBJECT, _POSSESSOR, _APPOSITIVE = 1, 3, 6, 7
_SETTINGS = {"S": SUBJECT, "SQ": SUBJECT, "SINV": 2, "VP": OBJECT, "PP": 4, "NP": 5}
# An earlier mention of an entity counts this much less for each word that has passed.
_FADING = 0.997


class Mention(NamedTuple):
    """Holds the features of a pronoun or noun phrase. Indices count through the whole batch."""

    start: Any
    end: Any
    head: Any  # the last noun, or the conjunction of a group
    opener: Any  # the first word of a name, which tells its gender best, or else the head
    doc: Any
    entity: Any  # the same for mentions that are worded alike
    sentence: Any
    clause: Any  # where the smallest clause around it starts
    depth: Any  # how many clauses lie around it
    quotes: Any  # how many quotation marks precede it
    reach: Any  # where it ends together with all its modifiers
    scope: Any  # where the phrase above it ends: it can bind a pronoun up to there
    kind: Any
    setting: Any  # the label of the phrase above it
    salience: Any  # how often its entity has been mentioned lately
    is_quoted: Any


class Mentions:
    """Holds a batch's words end to end, and a `table` with a row for each mention, in order."""

    def __init__(self, docs: Iterable[Iterable[tuple[Sequence[str], Tree]]]) -> None:
        self.words: list[str] = []
        self.sentence_starts: list[int] = []
        self._entities: dict[tuple[int, str], tuple[int, float, int]] = {}
        self._rows: list[tuple[int, ...]] = []
        for doc, sentences in enumerate(docs):
            self._full_names: dict[str, str] = {}
            self._quotes = self._is_quoted = 0
            for words, tree in sentences:
                self._rows += self._find(doc, words, tree)
                self.sentence_starts.append(len(self.words))
                self.words += words
        self.table = np.fromiter(chain(*self._rows), np.int64).reshape(-1, len(Mention._fields))
        self.columns = Mention(*self.table.T)
        self.pronouns = np.flatnonzero(self.columns.kind < NAME)

    def place(self, row: int) -> tuple[int, int, int]:
        """Return the number of a mention's sentence, and its start and end within that."""
        start, end, _, _, _, _, sentence = self._rows[row][:7]
        base = self.sentence_starts[sentence]
        return sentence, start - base, end - base

    def _find(self, doc: int, words: Sequence[str], tree: Tree) -> Iterator[tuple[int, ...]]:
        """Yield the fields of each mention in a sentence. They are plain tuples, for speed."""
        tags, base, sentence = (*tree.tags, ""), len(self.words), len(self.sentence_starts)
        phrases, groups = _lowest_phrases(tree), set()
        for at, tag in enumerate(tree.tags):
            if kind := _HEAD_TAGS.get(tag):
                start, end, label, above, clause, depth = phrase = phrases[at]
                if label != "NP":
                    continue
                if kind == GROUP and at > start and start not in groups:
                    groups.add(start)
                elif kind == GROUP or (end > at + 1 and tags[at + 1] not in _AFTER_HEAD):
                    continue
                else:  # A flat phrase such as "Ann and Bob" also holds a mention of each.
                    if at > start + 1 and tags[at - 2 : at] == ("NNP", "CC"):
                        start = at
                    above = phrase if start > phrase[0] or end > at + 1 else above
                    end = at + 1
            elif tag in ("PRP", "PRP$") and (kind := PRONOUNS.get(words[at])) is not None:
                start, end, (*_, above, clause, depth) = at, at + 1, phrases[at]
                kind += (POSSESSIVE - kind % FORMS) * (tag == "PRP$")  # "her" has both uses
            else:
                if tag in ("``", "''"):
                    self._quotes, self._is_quoted = self._quotes + 1, tag == "``"
                continue
            reach, opener = end, at
            if tag == "PRP$" or tags[end] == "POS":
                setting, above = _POSSESSOR, phrases[at][3]
            else:
                while above[2] == "NP" and above[0] == start:
                    reach, above = above[1], above[3]
                is_apposed = above[2] == "NP" and tags[start - 1] == ","
                setting = _APPOSITIVE if is_apposed else _SETTINGS.get(above[2], 0)
            if kind == NAME:
                while opener > start and tags[opener - 1] == "NNP":
                    opener -= 1
                key = self._name(words[opener:end])
            else:
                key = " ".join(words[start:end]) if kind == GROUP else words[at].lower()
            if reach > end and words[end] == "of" and kind >= NAME:
                end = min(phrases[end][1], (*tags, ",").index(",", end))
            entity, count, seen_at = self._entities.get((doc, key)) or (len(self._entities), 0, 0)
            count = 1 + count * _FADING ** (base + at - seen_at)
            self._entities[doc, key] = entity, count, base + at
            yield (
                base + start, base + end, base + at, base + opener, doc, entity, sentence,
                base + clause, depth, self._quotes, base + reach, base + above[1],
                kind, setting, int(2 * count), self._is_quoted,
            )  # fmt: skip

    def _name(self, words: Sequence[str]) -> str:
        """Return a name's last two words. A single word stands for the last name that had it."""
        if len(words) == 1:
            return self._full_names.get(words[0], words[0])
        name = self._full_names[words[-2]] = self._full_names[words[-1]] = " ".join(words[-2:])
        return name


def _lowest_phrases(tree: Tree) -> list[tuple]:
    """Return for each word its phrase: start, end, label, the phrase above, clause and depth."""
    phrases: list[tuple] = [(0, len(tree), "", (0, len(tree), ""), 0, 0)] * len(tree)
    for start, end, label in tree.brackets:
        above = phrases[start]
        clause, depth = (start, above[5] + 1) if label in ("S", "SINV", "SQ") else above[4:]
        phrases[start:end] = [(start, end, label, above, clause, depth)] * (end - start)
    return phrases
