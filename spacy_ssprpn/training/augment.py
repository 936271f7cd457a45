"""Changes training sentences in the ways in which real text differs from a treebank's."""

import random
import re
from dataclasses import replace

from ..structures.sentences import Sentence
from ..structures.trees import Bracket, Tree

_LOWER_CASE = 0.06
_UPPER_CASE = 0.01
_JOINED_HYPHENS = 0.35
_SPLIT_HYPHENS = 0.6
# Short sentences with no final mark may be headlines.
_HEADLINE_WORDS = 14
_TITLE_CASE = 0.12
# Splitting writes tags of this set, so it must not touch a treebank with another.
_PENN_TAGS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})
_HYPHENATED = re.compile("[A-Za-z]+-[A-Za-z]+")


def augment(sentence: Sentence, chance: random.Random) -> Sentence:
    """Return the sentence, at random with its hyphens joined or split, or its case changed."""
    draw = chance.random()
    if draw < _JOINED_HYPHENS:
        sentence = join_hyphens(sentence)
    elif (
        draw > 1 - _SPLIT_HYPHENS and sentence.tree and _PENN_TAGS.intersection(sentence.tree.tags)
    ):
        sentence = split_hyphens(sentence)
    draw = chance.random()
    if draw < _LOWER_CASE + _UPPER_CASE:
        change = str.lower if draw < _LOWER_CASE else str.upper
        return replace(sentence, words=tuple(map(change, sentence.words)))
    if draw > 1 - _TITLE_CASE and len(sentence) <= _HEADLINE_WORDS and sentence.words[-1].isalpha():
        words = (word.title() if word.islower() and word[3:] else word for word in sentence.words)
        return replace(sentence, words=tuple(words))
    return sentence


def split_hyphens(sentence: Sentence) -> Sentence:
    """Make three words of "re-elected", as spaCy does. Its frame goes to the last."""
    for position in reversed(range(len(sentence))):
        if _HYPHENATED.fullmatch(sentence.words[position]):
            sentence = _split(sentence, position)
    return sentence


def _split(sentence: Sentence, at: int) -> Sentence:
    def moved(position: int) -> int:
        return position + 2 * (position > at)

    words, tree = sentence.words, sentence.tree
    if tree is not None:
        tags = (*tree.tags[:at], "AFX", "HYPH", *tree.tags[at:])
        tree = tree.remapped(tags, lambda b: Bracket(moved(b.start), moved(b.end), b.label))
    return replace(
        sentence,
        words=(*words[:at], *words[at].partition("-"), *words[at + 1 :]),
        tree=tree,
        frames=sentence.frames and tuple(frame.moved(moved) for frame in sentence.frames),
    )


def join_hyphens(sentence: Sentence) -> Sentence:
    """Make one word of "well - known", as tokenizers often do. What lay inside it is dropped."""
    if sentence.tree is None:
        return sentence
    for hyphen in reversed(range(1, len(sentence) - 1)):
        assert sentence.tree is not None
        if sentence.tree.tags[hyphen] == "HYPH" and hyphen + 1 < len(sentence):
            sentence = _merge(sentence, sentence.tree, hyphen - 1, hyphen + 2)
    return sentence


def _merge(sentence: Sentence, tree: Tree, start: int, end: int) -> Sentence:
    """Merge the words start..end, unless a phrase, argument or verb would be cut by it."""

    def inside(first: int, stop: int) -> bool:
        return start <= first and stop <= end

    def moved(position: int) -> int:
        return position if position <= start else position - (end - start - 1)

    outer = [frame for frame in sentence.frames or () if not start <= frame.predicate < end]
    brackets = [b for b in tree.brackets if not inside(*b[:2]) or b[:2] == (start, end)]
    edges = [edge for bracket in brackets for edge in bracket[:2]]
    edges += [edge for frame in outer for argument in frame.arguments for edge in argument[:2]]
    edges += [particle for frame in outer for particle in frame.particles]
    has_predicate = len(outer) < len(sentence.frames or ())
    modifies = end < len(tree) and tree.tags[end].startswith(("NN", "JJ"))
    if any(start < edge < end for edge in edges) or (has_predicate and not modifies):
        return sentence
    tag = "JJ" if modifies and not tree.tags[end - 1].startswith("NNP") else tree.tags[end - 1]
    # Before a noun the treebank wraps such words in a phrase, but never a single word.
    kept = {b for b in brackets if not (modifies and b[:2] == (start, end) and b.label != "NP")}
    return replace(
        sentence,
        words=(*sentence.words[:start], "".join(sentence.words[start:end]), *sentence.words[end:]),
        tree=tree.remapped(
            (*tree.tags[:start], tag, *tree.tags[end:]),
            lambda b: Bracket(moved(b.start), moved(b.end), b.label) if b in kept else None,
        ),
        frames=sentence.frames and tuple(frame.moved(moved) for frame in outer),
    )
