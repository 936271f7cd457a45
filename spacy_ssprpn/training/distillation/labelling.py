"""Gives sentences the tree and frames that they lack. What they have stays as it is."""

from collections.abc import Sequence
from dataclasses import replace

from ...pipeline.labeller.light_verbs import without_stray_pointers
from ...pipeline.labeller.model import Labeller
from ...pipeline.parser.model import Parser
from ...structures.frames import UNKNOWN_ROLESET, Frame, Query, ScoredFrame
from ...structures.sentences import Sentence
from ...structures.trees import Tree

# A span's odds of being an argument are multiplied by this if a given tree has it as a phrase, and
# else divided. The teacher's own trees tell its labeller nothing new.
_PHRASE_ODDS = 10.0


def complete(sentences: Sequence[Sentence], parser: Parser, labeller: Labeller) -> list[Sentence]:
    """Return the sentences with trees and frames. Every word tagged as a verb gets a frame."""
    states = parser.encode([sentence.words for sentence in sentences])
    lacking = [states[k] for k, sentence in enumerate(sentences) if not sentence.tree]
    parsed = iter(parser.parse([each.words for each in lacking], states=lacking))
    given_trees = [sentence.tree for sentence in sentences]
    trees = [given or replace(next(parsed), probabilities=None) for given in given_trees]
    sentences = [replace(each, tree=tree) for each, tree in zip(sentences, trees, strict=True)]
    asked = zip(sentences, trees, states, strict=True)
    found = labeller.label([Query(s.words, None, tree.tags, known) for s, tree, known in asked])
    completed = []
    for sentence, given, frames in zip(sentences, given_trees, found, strict=True):
        scored = [_favouring_phrases(each, given) if given else each for each in frames]
        completed.append(_with_frames(sentence, scored, labeller))
    return completed


def _with_frames(sentence: Sentence, scored: list[ScoredFrame], labeller: Labeller) -> Sentence:
    if sentence.frames is not None and sentence.all_predicates:
        return sentence
    index, frames = labeller.rolesets, dict[int, Frame]()
    for each in scored:
        frame = labeller.decode(each)
        # A guess must not enter the student's lexicon, or the student would never meet a new verb.
        roleset = frame.roleset if frame.roleset in index.rolesets else UNKNOWN_ROLESET
        frames[frame.predicate] = replace(frame, roleset=roleset)
    frames |= {frame.predicate: frame for frame in sentence.frames or ()}
    in_order = without_stray_pointers([frames[position] for position in sorted(frames)])
    return replace(sentence, frames=tuple(in_order), all_predicates=True)


def _favouring_phrases(frame: ScoredFrame, tree: Tree) -> ScoredFrame:
    phrases = {bracket[:2] for bracket in tree.brackets}
    spans = {}
    for (start, end), roles in frame.spans.items():
        # One-word arguments such as "not" are seldom phrases, so they keep their odds.
        odds = 1.0
        if end - start > 1:
            odds = _PHRASE_ODDS if (start, end) in phrases else 1 / _PHRASE_ODDS
        scale = odds / (1 + (odds - 1) * min(1.0, sum(roles.values())))
        spans[start, end] = {role: scale * probability for role, probability in roles.items()}
    return replace(frame, spans=spans)
