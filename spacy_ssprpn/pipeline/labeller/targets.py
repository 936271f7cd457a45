"""Turns a batch of gold frames into the arrays that the labeller's loss needs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...structures.frames import pieces
from ...structures.sentences import Sentence
from ..layers.basic import IGNORED, Array, padded
from ..models.spans import span_cells
from .network import FrameInputs, LabellerHead


class FrameTargets(NamedTuple):
    inputs: FrameInputs
    rolesets: Array  # [frames]: which of its choices is right
    arguments: Array  # [arguments]: cells of [frames, first, last]
    roles: Array  # [arguments]
    phrases: Array  # [phrases]: cells of [batch, first, last]
    parsed: Array  # [batch]: whether the sentence has a tree


class LabellerTargets(NamedTuple):
    words: int
    word_classes: Array  # [batch, words]
    is_predicate: Array  # [batch, words]
    is_known: Array  # [batch, words]: whether `is_predicate` can be trusted
    frames: FrameTargets | None


def labeller_targets(
    head: LabellerHead, sentences: Sequence[Sentence], role_ids: Mapping[str, int]
) -> LabellerTargets:
    classes = padded([head.index.word_classes(sentence.words) for sentence in sentences])
    is_predicate, is_known = np.zeros((2, *classes.shape), np.float32)
    for row, sentence in enumerate(sentences):
        is_known[row, : len(sentence)] = sentence.all_predicates
        for frame in sentence.frames or ():
            is_predicate[row, frame.predicate] = is_known[row, frame.predicate] = 1
    frames = _frame_targets(head, sentences, role_ids) if is_predicate.any() else None
    return LabellerTargets(sum(map(len, sentences)), classes, is_predicate, is_known, frames)


def _frame_targets(
    head: LabellerHead, sentences: Sequence[Sentence], role_ids: Mapping[str, int]
) -> FrameTargets:
    size = max(map(len, sentences))
    frames = [frame for sentence in sentences for frame in sentence.frames or ()]
    places = [(row, f.predicate) for row, s in enumerate(sentences) for f in s.frames or ()]
    choices, inputs = head.prepare([sentence.words for sentence in sentences], places)
    rolesets = [
        next((k for k, choice in enumerate(options) if choice.roleset == frame.roleset), IGNORED)
        for options, frame in zip(choices, frames, strict=True)
    ]
    gold = [{a[:2]: role_ids.get(a.label, IGNORED) for a in pieces(frame)} for frame in frames]
    trees = [[each[:2] for each in s.tree.brackets] if s.tree else [] for s in sentences]
    return FrameTargets(
        inputs,
        np.array(rolesets),
        span_cells(gold, size),
        np.array([role for roles in gold for role in roles.values()], np.int64),
        span_cells(trees, size),
        np.array([bool(tree) for tree in trees]),
    )
