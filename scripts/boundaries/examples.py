"""Turns passages into the arrays that training reads."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from spacy.tokenizer import Tokenizer

from spacy_ssprpn.pipeline.sentences.features import context_features, spelling
from spacy_ssprpn.pipeline.sentences.network import DILATIONS, FeatureRows
from spacy_ssprpn.pipeline.sentences.paragraphs import Paragraph, paragraphs_of

from .layouts import Passage

_CHUNKS = re.compile(r"\s+|\S+")


class Labelled(NamedTuple):
    paragraph: Paragraph
    starts: list[bool]


class Batch(NamedTuple):
    """Holds paragraphs end to end, with enough padding that no convolution spans two."""

    spelt: np.ndarray  # [features, words]
    context: np.ndarray  # [features, words]
    starts: np.ndarray  # [words], and -1 at padding and a paragraph's first word
    tags: np.ndarray  # [words], and -1 where unknown


class PassageReader:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._split = cache(lambda chunk: [token.text for token in tokenizer(chunk)])

    def read(self, passage: Passage) -> Iterator[Labelled]:
        ends = accumulate(map(len, passage))
        starts = {end - len(text.lstrip()) for text, end in zip(passage, ends, strict=True)}
        tokens = [
            token
            for chunk in _CHUNKS.findall("".join(passage))
            for token in ([chunk] if chunk.isspace() else self._split(chunk))
        ]
        offsets = [0, *accumulate(map(len, tokens))]
        for paragraph in paragraphs_of(tokens, [0] * len(tokens)):
            yield Labelled(paragraph, [offsets[place] in starts for place in paragraph.places])


def commonest_features(examples: Iterable[Labelled], most: int) -> list[str]:
    counts: Counter[str] = Counter()
    spell = cache(spelling)
    for paragraph, _ in examples:
        words = list(map(spell, paragraph.words))
        counts.update(feature for word in words for feature in word.features)
        for column in context_features(paragraph.gaps, words):
            counts.update(column)
    return [feature for feature, count in counts.most_common(most) if feature and count > 2]


def make_batch(examples: Sequence[Labelled], rows: FeatureRows, tags: dict[str, int]) -> Batch:
    padding = max(DILATIONS)
    found = [rows.of(paragraph) for paragraph, _ in examples]
    length = sum(len(starts) + padding for _, starts in examples)
    batch = Batch(
        np.zeros((len(found[0][0]), length), np.int64),
        np.zeros((max(len(context) for _, context in found), length), np.int64),
        np.full(length, -1),
        np.full(length, -1),
    )
    at = 0
    for (paragraph, starts), (spelt, context) in zip(examples, found, strict=True):
        end = at + len(starts)
        batch.spelt[:, at:end], batch.context[: len(context), at:end] = spelt, context
        batch.starts[at + 1 : end] = starts[1:]
        batch.tags[at:end] = [tags.get(word, -1) for word in paragraph.words]
        at = end + padding
    return batch
