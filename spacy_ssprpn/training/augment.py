"""Respelling training sentences the way real text differs from a treebank's."""

import random
from dataclasses import replace

from ..structures.frames import Frame
from ..structures.sentences import Sentence
from ..structures.trees import Bracket, Tree

_LOWER_CASE = 0.06
_UPPER_CASE = 0.01
_JOINED_HYPHENS = 0.35


def augment(sentence: Sentence, chance: random.Random) -> Sentence:
    if chance.random() < _JOINED_HYPHENS:
        sentence = join_hyphens(sentence)
    draw = chance.random()
    if draw < _LOWER_CASE + _UPPER_CASE:
        change = str.lower if draw < _LOWER_CASE else str.upper
        sentence = replace(sentence, words=tuple(map(change, sentence.words)))
    return sentence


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
    brackets = [b for b in brackets if not (modifies and b[:2] == (start, end) and b.label != "NP")]
    frames = tuple(
        Frame(
            moved(frame.predicate),
            frame.roleset,
            tuple(a._replace(start=moved(a.start), end=moved(a.end)) for a in frame.arguments),
            tuple(map(moved, frame.particles)),
        )
        for frame in outer
    )
    return replace(
        sentence,
        words=(*sentence.words[:start], "".join(sentence.words[start:end]), *sentence.words[end:]),
        tree=Tree(
            (*tree.tags[:start], tag, *tree.tags[end:]),
            tuple(Bracket(moved(b.start), moved(b.end), b.label) for b in brackets),
        ),
        frames=None if sentence.frames is None else frames,
    )
