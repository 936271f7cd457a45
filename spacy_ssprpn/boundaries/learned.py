"""From the network's scores to sentence starts."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.tokens import Doc

from .features import spelling
from .network import Network
from .paragraphs import BREAKS, NONE, Paragraph, paragraphs_of

# A paragraph of up to this many words, on one line and with no stop inside, is one sentence.
SHORT_WORDS = 12
# A longer run of words without any punctuation is cut at its likeliest places.
LONGEST_BARE_RUN = 50
_SHORTEST_CUT = 4


def learned_starts(network: Network, doc: Doc) -> Iterator[int]:
    """The indices of tokens that open a sentence, in line with every mark already set."""
    orths, spaces, marks = doc.to_array([ORTH, SPACY, SENT_START]).T
    strings = doc.vocab.strings
    texts = [strings[orth] for orth in orths.tolist()]
    marks = marks.astype(np.int64)
    starts_so_far = np.cumsum(marks == 1)
    last = None
    for paragraph in paragraphs_of(zip(texts, spaces.tolist(), strict=True)):
        places = np.array(paragraph.places)
        scores = _scores(network, paragraph)
        scores[0] = -np.inf if last is None else np.inf
        scores[marks[places] == -1] = -np.inf
        # A mark on a word, or on the white space before it, has started its sentence already.
        given = np.diff(starts_so_far[places], prepend=starts_so_far[last or 0]) > 0
        scores[given] = np.inf
        _cut_bare_runs(paragraph.words, scores)
        yield from places[(scores > 0) & ~given].tolist()
        last = places[-1]


def _scores(network: Network, paragraph: Paragraph) -> np.ndarray:
    words, gaps = paragraph.words, paragraph.gaps
    if (
        len(words) <= SHORT_WORDS
        and not any(gap in BREAKS for gap in gaps)
        and not any(spelling(word).is_stop for word in words[:-1])
    ):
        return np.full(len(words), -np.inf)
    scores = network.scores(paragraph)
    # "do|n't" and "well|-|known" are never parted.
    scores[[at for at, gap in enumerate(gaps) if gap == NONE and _joins(words[at - 1])]] = -np.inf
    return scores


def _joins(word: str) -> bool:
    return word[-1].isalnum() or word in ("-", "/")


def _cut_bare_runs(words: list[str], scores: np.ndarray) -> None:
    if len(words) <= LONGEST_BARE_RUN:
        return
    marks = [at for at, word in enumerate(words) if not word[-1].isalnum() and word != "-"]
    for start, end in pairwise(sorted({0, *marks, *np.flatnonzero(scores > 0), len(words)})):
        while end - start > LONGEST_BARE_RUN:
            first, last = start + _SHORTEST_CUT, min(start + LONGEST_BARE_RUN, end - _SHORTEST_CUT)
            best = first + int(scores[first:last].argmax())
            if scores[best] == -np.inf:
                start = last
            else:
                scores[best], start = np.inf, best
