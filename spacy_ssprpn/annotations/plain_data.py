"""Writes plain trees and frames into a Doc, and converts whole Docs to and from plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import AnnotationError
from ..structures.frames import Frame
from ..structures.sentences import Sentence
from ..structures.trees import Tree
from .sentences import DocSentence, marked_sentences
from .storage.layers import FRAMES, SPELLING, TREE, FrameSet
from .storage.records import coverage

# A table of `vocab.lookups`: for each roleset that a user taught, the names of its roles by label.
ROLE_NAMES = "ssprpn_role_names"


def write_tree(sentence: DocSentence, tree: Tree) -> None:
    """Store the tree, which must have one tag for each of the sentence's words."""
    _check_length(sentence, tree.tags)
    sentence.write(TREE, tree)


def write_frames(
    sentence: DocSentence, frames: Iterable[Frame], all_predicates: bool = True
) -> None:
    """Store the frames. One without role names gets those that the pipeline has for its roleset."""
    lookups = sentence.doc.vocab.lookups
    if lookups.has_table(ROLE_NAMES):
        taught = lookups.get_table(ROLE_NAMES)
        frames = [
            replace(frame, names=frame.names or tuple(taught.get(frame.roleset, {}).items()))
            for frame in frames
        ]
    sentence.write(FRAMES, FrameSet(tuple(frames), all_predicates))


def write_spelling(sentence: DocSentence, intended: Sequence[str]) -> None:
    """Store what each word was meant to be, such as "not" for "nto", for the rules to read."""
    _check_length(sentence, intended)
    sentence.write(SPELLING, tuple(intended))


def read_sentences(doc: Doc) -> list[Sentence]:
    """Return every sentence with the tree and frames that it has, over the Doc's tokens.

    Raises `AnnotationError` if a change to the Doc has cost a sentence one of them.
    """
    return as_data([sentence.by_token() for sentence in marked_sentences(doc[:])])


def as_data(sentences: Sequence[DocSentence]) -> list[Sentence]:
    """Convert sentences of one Doc into plain data, and raise an error for a lost analysis."""
    covered = cache(lambda layer: coverage(sentences[0].doc, layer))
    data = []
    for sentence in sentences:
        tree, frames = sentence.read(TREE), sentence.read(FRAMES)
        own = slice(sentence.start_char, sentence.end_char)
        if tree is None and any(covered(TREE.name)[own]):
            sentence.require(TREE)
        if frames is None and any(covered(FRAMES.name)[own]):
            sentence.require(FRAMES)
        data.append(Sentence(sentence.words, tree, *(frames or ())))
    return data


def write_analyses(sentence: DocSentence, data: Sentence) -> None:
    """Store the tree and the frames of `data`, where it has them."""
    if data.tree is not None:
        write_tree(sentence, data.tree)
    if data.frames is not None:
        write_frames(sentence, data.frames, data.all_predicates)


def make_doc(vocab: Vocab, sentences: Iterable[Sentence]) -> Doc:
    """Return a Doc with these words and analyses, and with every sentence boundary set."""
    kept = [sentence for sentence in sentences if sentence.words]
    words = [word for sentence in kept for word in sentence.words]
    for word in words:
        if not word.strip():
            raise AnnotationError(f"{word!r} cannot be a word: it is empty or white space.")
    starts: list[Any] = [index == 0 for sentence in kept for index in range(len(sentence))]
    doc = Doc(vocab, words=words, sent_starts=starts)
    for sentence, data in zip(marked_sentences(doc[:]), kept, strict=True):
        write_analyses(sentence, data)
    return doc


def _check_length(sentence: DocSentence, entries: Sequence[str]) -> None:
    if len(entries) != len(sentence):
        raise ValueError(f"An analysis of {len(entries)} words does not fit {len(sentence)} words.")
