"""Cuts a Doc into its sentences, and ties each sentence's words to the Doc's tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from operator import add
from typing import Any, NamedTuple, TypeVar

import numpy as np
from spacy.attrs import IDX, ORTH, SENT_START, SPACY
from spacy.tokens import Doc, Span, Token

from ..errors import AnnotationError
from ..structures.frames import Frame
from ..structures.merging import Merge
from ..structures.trees import Tree
from ..structures.words import Words, normalised
from .phrases.syntax import Syntax, has_labels
from .storage.layers import FRAMES, LANGUAGE, PLAIN_TEXT, SPELLING, TREE, WORDS, Layer
from .storage.records import Record, coverage
from .storage.upgrade import upgrade

T = TypeVar("T")

_COLUMNS: list[Any] = [ORTH, IDX, SPACY, SENT_START]
# spaCy makes a Span's array this many times more slowly, for each token, than a Doc's.
_SPAN_ARRAY_COST = 30
_find_words = lru_cache(maxsize=16)(Words.found_in)
# Events, triples and heads are often read one after another. The keys are values, so that
# nothing can go stale.
_syntax_of = lru_cache(maxsize=64)(Syntax)
# A Doc loaded with a bare Vocab has no language.
_ENGLISH = ("en", "xx", "")
_INSTEAD = "For the roles, use doc._.frames or --format frames"


class DocSentence(Sequence[Token]):
    """Represents one sentence of a Doc: its words, their places, and its stored analyses.

    Trees and frames count in words, and item `k` is the Token that holds word `k`. Usually the
    words are the tokens that are not white space. But a merged token holds several words, a word
    that markup interrupts spans several tokens, and markup itself is no word.
    """

    def __init__(self, doc: Doc, indices: Sequence[int], tokens: Words) -> None:
        """Take the sentence's tokens that are not white space, and their indices in the Doc."""
        self.doc, self._indices, self.tokens = doc, indices, tokens
        first, last = tokens.texts[0], tokens.texts[-1]
        self.start_char = tokens.starts[0] + len(first) - len(first.lstrip())
        self.end_char = tokens.starts[-1] + len(last.rstrip())
        self.record = Record(doc, self.start_char, self.end_char, tokens.texts)
        self._known: dict[str, Any] = {}
        self.words, self.starts, self.ends = tokens
        self.is_stored = self._is_view = False
        self._load_words()

    def _load_words(self) -> bool:
        """Use the words that a component stored for this sentence, and return whether it did."""
        if (data := self.record.read(WORDS.name)) is None:
            return False
        # Equal texts over the same characters are equal words, so their offsets need no check.
        if data[0] != self.tokens.texts:
            words = WORDS.unpack(data).shifted(self.start_char)
            edges = self.tokens.starts
            for text, start, end in zip(*words, strict=True):
                is_plain = end - start == len(text)
                if is_plain and bisect_right(edges, start) < bisect_left(edges, end):
                    return False  # The word has been split since, so its analyses are lost.
            self.words, self.starts, self.ends = words
        self.is_stored = True
        return True

    def set_words(self, words: Words) -> None:
        """Store the sentence's words, and drop all of its earlier analyses."""
        self.record.clear()
        self.record.write(WORDS.name, words.shifted(-self.start_char))
        self.words, self.starts, self.ends = self.tokens if words == self.tokens else words
        self._known, self.is_stored = {}, True

    def write(self, layer: Layer[T], value: T) -> None:
        """Store the sentence's analysis of this kind in the Doc, in place of any earlier one."""
        if not (self.is_stored or self._load_words()):
            self.set_words(self.tokens)
        self.record.write(layer.name, layer.pack(value))
        self._known[layer.name] = value
        self._known.pop("syntax", None)

    def read(self, layer: Layer[T]) -> T | None:
        """Return the sentence's analysis of this kind, or None if it has none."""
        value = self._known.get(layer.name)
        if value is None and self.is_stored and not self._is_view:
            data = self.record.read(layer.name)
            value = self._known[layer.name] = None if data is None else layer.unpack(data)
        return value

    def require(self, layer: Layer[T]) -> T:
        """Return the sentence's analysis of this kind, or raise an error that says why not."""
        value = self.read(layer)
        if value is not None:
            return value
        subject = f"The sentence at token {self[0].i} ({' '.join(self.words[:6])[:60]!r})"
        if any(coverage(self.doc, layer.name)[self.start_char : self.end_char]):
            raise AnnotationError(
                f"{subject} has lost its {layer.name}: its tokens or boundaries changed after "
                f"{layer.component} ran, and not just by merges. Run {layer.component} on the Doc "
                "again, or place it after the step that changes them."
            )
        raise AnnotationError(
            f"{subject} has no {layer.name}. Add the component with "
            f'nlp.add_pipe("{layer.component}"). If the Doc was saved or cut, use '
            "DocBin(store_user_data=True) or as_doc(copy_user_data=True)."
        )

    @property
    def tree(self) -> Tree:
        return self.require(TREE)

    @property
    def frames(self) -> tuple[Frame, ...]:
        return self.require(FRAMES).frames

    @property
    def stored_tree(self) -> Tree | None:
        """Return the tree, or None where `tree` would raise an error."""
        return self.read(TREE)

    @property
    def stored_frames(self) -> tuple[Frame, ...] | None:
        """Return the frames, or None where `frames` would raise an error."""
        found = self.read(FRAMES)
        return found.frames if found else None

    @property
    def syntax(self) -> Syntax:
        """Return the tree as linked nodes, or raise an error if the rules cannot read it."""
        if "syntax" not in self._known:
            if obstacle := self.obstacle_to_rules():
                raise AnnotationError(f"Heads, clauses, events and triples need {obstacle}.")
            self._known["syntax"] = _syntax_of(self.intended, self.tree)
        return self._known["syntax"]

    def obstacle_to_rules(self) -> str | None:
        """Return why the English rules cannot run on this parsed sentence, or None."""
        if not has_labels(self.tree):
            return (
                "labels, and this tree has only X: its parser learned from raw text. Use a parser "
                "that learned from a treebank"
            )
        stored = self.read(LANGUAGE)
        language = stored or self.doc.vocab.lang
        if stored or language not in _ENGLISH:
            return f"English, and this Doc's language is {language!r}. {_INSTEAD}"
        # Formats such as CoNLL keep no language, but only the multilingual model gives no rolesets.
        if (frames := self.stored_frames) and not any(frame.roleset for frame in frames):
            return f"English rolesets, and these frames have none. {_INSTEAD}"
        return None

    @property
    def intended(self) -> tuple[str, ...]:
        """Return the words as the rules read them, with any misspelling corrected."""
        return self.read(SPELLING) or normalised(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Token]:
        return (self.doc[self._first_token(at)] for at in range(len(self.words)))

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self.words))[at]]
        return self.doc[self._first_token(at)]

    def span(self, start: int, end: int, label: str = "") -> Span:
        """Return the Span of the tokens that hold the words from `start` up to `end`."""
        return Span(self.doc, self._first_token(start), self._last_token(end - 1) + 1, label)

    def words_in(self, start: int, end: int) -> range:
        """Return the positions of the words that lie in the Doc's tokens `start` up to `end`."""
        positions = range(len(self.words))
        first = bisect_left(positions, start, key=self._last_token)
        return positions[first : bisect_left(positions, end, key=self._first_token)]

    def word_at(self, index: int) -> int | None:
        """Return the position of the word that the Doc's token `index` stands for, if any.

        Of the words of a merged token, that is the last predicate, or else the last word.
        """
        inside = self.words_in(index, index + 1)
        frames = self.stored_frames or ()
        predicates = [frame.predicate for frame in frames if frame.predicate in inside]
        return max(predicates or inside, default=None)

    def locate(self, start: int, end: int) -> dict[str, Any]:
        """Return the offsets of the words from `start` up to `end`, and the Doc's text there."""
        first, last = self.starts[start], self.ends[end - 1]
        if end - start == 1 and last - first == len(self.words[start]):
            return {"text": self.words[start], "start": first, "end": last}
        origin = self.tokens.starts[0]
        return {
            "text": self._characters[first - origin : last - origin],
            "start": first,
            "end": last,
        }

    @cached_property
    def _characters(self) -> str:
        """Return the Doc's text from the sentence's first token to its last."""
        return self.doc[self._indices[0] : self._indices[-1] + 1].text

    def text(self, start: int, end: int) -> str:
        """Return the words from `start` up to `end` with their spacing, and without markup."""
        plain = self.read(PLAIN_TEXT)
        if plain is None:
            return self.locate(start, end)["text"]
        places = _find_words(plain, self.words)
        return plain[places.starts[start] : places.ends[end - 1]]

    def by_token(self) -> "DocSentence":
        """Return a read-only copy in which a merged token is one word, as `doc._.trees` has it."""
        if self.words is self.tokens.texts:
            return self
        starts = [
            at
            for at in range(len(self.words))
            if not at or self._last_token(at - 1) < self._first_token(at)
        ]
        merge, view = Merge(self.words, starts), copy(self)
        view.words = tuple(self._leaf(*group) for group in merge.groups)
        if view.words == self.words:
            return self
        view.starts = tuple(self.starts[start] for start in starts)
        view.ends = tuple(self.ends[end - 1] for _, end in merge.groups)
        tree, found = self.read(TREE), self.read(FRAMES)
        view._is_view = True
        view._known = {
            LANGUAGE.name: self.read(LANGUAGE),
            PLAIN_TEXT.name: self.read(PLAIN_TEXT),
            TREE.name: tree and merge.tree(tree),
            FRAMES.name: found and found._replace(frames=merge.frames(found.frames)),
        }
        return view

    def _leaf(self, start: int, end: int) -> str:
        """Return the text of these words, with the white space that their token has around it."""
        text, token = self.text(start, end), self[start].text
        return token if token.strip() == text else text

    def _first_token(self, at: int) -> int:
        return self._indices[bisect_right(self.tokens.starts, self.starts[at]) - 1]

    def _last_token(self, at: int) -> int:
        return self._indices[bisect_left(self.tokens.starts, self.ends[at]) - 1]


class TokenTable(NamedTuple):
    """Holds a range of a Doc's tokens as plain lists, which are far quicker than Token objects.

    `marks` has 1 where a sentence starts, -1 where none does, and 0 where that is undecided.
    """

    doc: Doc
    start: int
    texts: list[str]
    offsets: list[int]
    spaces: list[int]
    marks: list[int]

    @classmethod
    def of(cls, text: Doc | Span) -> "TokenTable":
        doc, start = text.doc, text.start if isinstance(text, Span) else 0
        if len(doc) <= _SPAN_ARRAY_COST * len(text):
            array = doc.to_array(_COLUMNS)[start : start + len(text)].T
        else:
            array = text.to_array(_COLUMNS).T  # type: ignore[union-attr]
        texts: list[Any] = list(map(doc.vocab.strings.__getitem__, array[0].tolist()))
        return cls(doc, start, texts, *array[1:].view(np.int64).tolist())

    def sentences(self) -> list[DocSentence]:
        """Return the sentences that the marks give, also those that are nothing but markup."""
        firsts = compress(range(len(self.marks)), map((1).__eq__, self.marks))
        sentences = []
        for first, last in pairwise([0, *firsts, len(self.marks)]):
            indices: Sequence[int] = range(self.start + first, self.start + last)
            texts, starts = tuple(self.texts[first:last]), tuple(self.offsets[first:last])
            if any(map(str.isspace, texts)):
                kept = [not text.isspace() for text in texts]
                indices = list(compress(indices, kept))
                texts, starts = tuple(compress(texts, kept)), tuple(compress(starts, kept))
            if texts:
                ends = tuple(map(add, starts, map(len, texts)))
                sentences.append(DocSentence(self.doc, indices, Words(texts, starts, ends)))
        is_unknown = self.doc.user_data and not all(each.is_stored for each in sentences)
        return self.sentences() if is_unknown and upgrade(self.doc) else sentences


def marked_sentences(span: Span) -> list[DocSentence]:
    """Return the whole sentences that share a token with `span`, by the Doc's own boundaries."""
    doc, start, end = span.doc, span.start, span.end
    if start == end:
        return []
    while start > 0 and not doc[start].is_sent_start:
        start -= 1
    while end < len(doc) and not doc[end].is_sent_start:
        end += 1
    return [sentence for sentence in TokenTable.of(doc[start:end]).sentences() if sentence.words]


def layout_of(doc: Doc) -> bytes:
    """Return a value that stays equal as long as the Doc's tokens and boundaries do."""
    return doc.to_array([ORTH, SENT_START]).tobytes()
