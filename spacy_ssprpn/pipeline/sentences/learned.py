"""Turns the boundary network's scores into sentence starts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise
from math import inf

from ...annotations.sentences import TokenTable
from ...structures.memo import Memo
from .conventions import BULLETS, IN_PROSE, apply_conventions
from .features import is_stop
from .network import Network
from .paragraphs import BREAKS, NONE, SPACE, Paragraph, paragraphs_of

# A paragraph of one line is one sentence up to this many words, if it has no stop inside,
SHORT_WORDS = 16
# and up to this many if it has no punctuation at all.
SHORT_BARE_WORDS = 22
# In a run too long for prose, or a fairly long one that nothing closes, a missed cut costs more
# than a needless one, so the log-odds are shifted up.
_IN_SPEECH = 0.7
_LONG_OPEN_RUN, _LONG_RUN = 20, 40
# What is still longer than this is cut at its likeliest places.
LONGEST_RUN = 50
_SHORTEST_CLAUSE = 3
_WORDLIKE = frozenset("-%$&/")
_is_mark = Memo[str, bool](lambda word: not (word[-1].isalnum() or word in _WORDLIKE)).__getitem__


def learned_starts(network: Network, tables: Sequence[TokenTable]) -> list[list[int]]:
    """Return the indices of each Doc's tokens that open a sentence, respecting `is_sent_start`."""
    texts = [list(paragraphs_of(table.texts, table.spaces)) for table in tables]
    scores = iter(_scores(network, [paragraph for each in texts for paragraph in each]))
    return [
        list(_starts(table.marks, zip(each, scores, strict=False)))
        for table, each in zip(tables, texts, strict=True)
    ]


def _starts(marks: list[int], scored: Iterable[tuple[Paragraph, list[float]]]) -> Iterator[int]:
    """Yield the tokens of one Doc that open a sentence, apart from those already marked."""
    has_marks = any(marks[1:])
    last = -1
    for paragraph, scores in scored:
        places = paragraph.places
        scores[0] = inf if last >= 0 else -inf
        given = set()
        for at, (before, place) in enumerate(pairwise([last, *places]) if has_marks else ()):
            # A mark on the white space before a word has started its sentence already.
            if 1 in marks[before + 1 : place + 1]:
                scores[at] = inf
                given.add(place)
            elif marks[place]:
                scores[at] = -inf
        _weigh_unpunctuated_runs(paragraph, scores)
        starts = [place for place, score in zip(places, scores, strict=True) if score > 0]
        yield from (place for place in starts if place not in given)
        last = places[-1]


def _scores(network: Network, paragraphs: Sequence[Paragraph]) -> list[list[float]]:
    """Return each word's log-odds of opening a sentence, with one run of the network for all."""
    found = [[-inf] * len(paragraph.words) for paragraph in paragraphs]
    doubtful = [k for k, each in enumerate(paragraphs) if not _is_plainly_one_sentence(each)]
    scored = network.scores([paragraphs[k] for k in doubtful]) if doubtful else []
    for k, scores in zip(doubtful, scored, strict=True):
        words, gaps, _ = paragraph = paragraphs[k]
        is_mark = list(map(_is_mark, words))
        for at in compress(range(1, len(words)), map(NONE.__eq__, gaps[1:])):
            if not is_mark[at - 1]:  # as in "do|n't" and "well-|known"
                scores[at] = -inf
        apply_conventions(paragraph, scores, list(compress(range(1, len(words)), is_mark)))
        found[k] = scores
    return found


def _is_plainly_one_sentence(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph is so short and plain that the network need not see it."""
    words, gaps, _ = paragraph
    if len(words) > SHORT_BARE_WORDS or words[0] in BULLETS or any(gap in BREAKS for gap in gaps):
        return False
    if len(words) > SHORT_WORDS:
        return not any(map(_is_mark, words))
    return not any(map(is_stop, words[:-1])) and ")" not in words[:3]


def _weigh_unpunctuated_runs(paragraph: Paragraph, scores: list[float]) -> None:
    """Make cuts likelier in a long run of words without punctuation, and rarer in a short one."""
    words, gaps, _ = paragraph
    if len(words) <= _LONG_OPEN_RUN and max(scores[1:], default=0) <= 0:
        return
    marks = compress(range(len(words)), map(_is_mark, words))
    for before, end in pairwise([-1, *marks, len(words)]):
        first = before + 1
        is_speech = end - first > (_LONG_RUN if end < len(words) else _LONG_OPEN_RUN)
        shift = _IN_SPEECH if is_speech else IN_PROSE
        inner = range(first + 1, end)
        for at in [at for at in inner if scores[at] > -_IN_SPEECH and gaps[at] not in BREAKS]:
            scores[at] += shift
        if is_speech:
            _thin_out([at for at in inner if scores[at] > 0 and gaps[at] == SPACE], scores)
            for start, stop in pairwise([first, *(at for at in inner if scores[at] > 0), end]):
                _cut_up(scores, start, stop)


def _thin_out(cuts: list[int], scores: list[float]) -> None:
    """Cancel the weaker of two cuts that lie close together. The network scores each alone."""
    for early, late in pairwise(cuts):
        weaker = min(early, late, key=scores.__getitem__)
        if late - early < _SHORTEST_CLAUSE and scores[weaker] < inf:
            scores[weaker] = 0


def _cut_up(scores: list[float], start: int, end: int) -> None:
    """Force cuts at the likeliest places until no part is longer than `LONGEST_RUN`."""
    while end - start > LONGEST_RUN:
        reach = range(start + _SHORTEST_CLAUSE, min(start + LONGEST_RUN, end - _SHORTEST_CLAUSE))
        best = max(reach, key=scores.__getitem__)
        if scores[best] == -inf:
            start = reach[-1]
        else:
            scores[best], start = inf, best
