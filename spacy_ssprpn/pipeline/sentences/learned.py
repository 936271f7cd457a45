"""From the network's scores to sentence starts."""

from collections.abc import Iterator
from itertools import compress, pairwise
from math import inf

from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc

from .features import is_stop
from .network import Network
from .paragraphs import BREAKS, NONE, SPACE, Paragraph, paragraphs_of
from .rules import STOPS

# A paragraph of one line is one sentence up to this many words, if it has no stop inside,
SHORT_WORDS = 16
# and up to this many if it has no punctuation at all.
SHORT_BARE_WORDS = 22
# Shifts of the log-odds. Between two words with no mark, a needless cut spoils good prose. In a
# run too long for prose, or a fairly long one that nothing closes, a missed cut costs more.
_IN_PROSE, _IN_SPEECH, _AFTER_MARK = -0.7, 0.7, 0.6
_MIDDLE_INITIAL, _AFTER_CITATION = -5.0, 5.0
_LEADING_MARKS = frozenset({":", "--", "—"})
_QUOTED_STOPS = frozenset({'?"', '!"', "?”", "!”"})
# "The" or "She" after these is no name, so its capital opens a sentence.
_CLOSING_MARKS, _TELLING_CAPITAL = frozenset("?!\"”'’]"), 2.0
_LONG_OPEN_RUN, _LONG_RUN = 20, 40
# What is still longer than this is cut at its likeliest places.
LONGEST_RUN = 50
_SHORTEST_CLAUSE = 3
# Other scripts' full stops end no abbreviations.
_SURE_STOPS = frozenset(STOPS) - frozenset(".?!…？！．․")
_OPENERS = frozenset(word.title() for word in STOP_WORDS) - {"I"}
_WORDLIKE = frozenset("-%$&/")


def learned_starts(network: Network, doc: Doc) -> Iterator[int]:
    """The indices of tokens that open a sentence, in line with every mark already set."""
    orths, spaces, marks = doc.to_array([ORTH, SPACY, SENT_START]).T.tolist()
    has_marks = any(marks[1:])
    strings = doc.vocab.strings
    texts = [strings[orth] for orth in orths]
    last = -1
    for paragraph in paragraphs_of(zip(texts, spaces, strict=True)):
        places, scores = paragraph.places, _scores(network, paragraph)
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


def _scores(network: Network, paragraph: Paragraph) -> list[float]:
    words, gaps = paragraph.words, paragraph.gaps
    if _is_plainly_one_sentence(paragraph):
        return [-inf] * len(words)
    scores = network.scores(paragraph).tolist()
    for at in range(1, len(words)):
        if _is_mark(words[at - 1]):
            scores[at] += _shift_after_mark(paragraph, scores, at)
        elif gaps[at] == NONE:  # as in "do|n't" and "well-|known"
            scores[at] = -inf
    return scores


def _shift_after_mark(paragraph: Paragraph, scores: list[float], at: int) -> float:
    """What English spelling settles, or nearly, whatever the network makes of the words."""
    words, gaps, _ = paragraph
    earlier, mark, word = words[at - 2] if at > 1 else "", words[at - 1], words[at]
    if mark in _SURE_STOPS and word[0].isalnum():
        return inf
    follows_citation = mark == "]" and at > 3 and words[at - 4 : at - 2] == [".", "["]
    if follows_citation and scores[at - 3] <= 0 and word[0].isupper():
        return _AFTER_CITATION
    if mark in _CLOSING_MARKS and gaps[at] != NONE and word in _OPENERS:
        return _TELLING_CAPITAL
    if gaps[at] == SPACE:
        is_abbreviation = mark[-1] == "." and mark[0].isupper()
        if word.islower() and (is_abbreviation or earlier + mark in _QUOTED_STOPS):
            return -inf
        is_initial = is_abbreviation and len(mark) == 2 and earlier.istitle()
        if is_initial and word[0].isupper() and word not in _OPENERS:
            return _MIDDLE_INITIAL
    return _IN_PROSE if mark in _LEADING_MARKS and gaps[at] not in BREAKS else _AFTER_MARK


def _is_plainly_one_sentence(paragraph: Paragraph) -> bool:
    words, gaps, _ = paragraph
    if len(words) > SHORT_BARE_WORDS or any(gap in BREAKS for gap in gaps):
        return False
    return not any(map(is_stop, words[:-1]) if len(words) <= SHORT_WORDS else map(_is_mark, words))


def _is_mark(word: str) -> bool:
    return not (word[-1].isalnum() or word in _WORDLIKE)


def _weigh_unpunctuated_runs(paragraph: Paragraph, scores: list[float]) -> None:
    words, gaps, _ = paragraph
    if len(words) <= _LONG_OPEN_RUN and max(scores[1:], default=0) <= 0:
        return
    marks = compress(range(len(words)), map(_is_mark, words))
    for before, end in pairwise([-1, *marks, len(words)]):
        first = before + 1
        is_speech = end - first > (_LONG_RUN if end < len(words) else _LONG_OPEN_RUN)
        shift = _IN_SPEECH if is_speech else _IN_PROSE
        inner = range(first + 1, end)
        for at in [at for at in inner if scores[at] > -_IN_SPEECH and gaps[at] not in BREAKS]:
            scores[at] += shift
        if is_speech:
            _thin_out([at for at in inner if scores[at] > 0 and gaps[at] == SPACE], scores)
            for start, stop in pairwise([first, *(at for at in inner if scores[at] > 0), end]):
                _cut_up(scores, start, stop)


def _thin_out(cuts: list[int], scores: list[float]) -> None:
    """The network scores each place alone, so in doubt between neighbours it takes both."""
    for early, late in pairwise(cuts):
        weaker = min(early, late, key=scores.__getitem__)
        if late - early < _SHORTEST_CLAUSE and scores[weaker] < inf:
            scores[weaker] = 0


def _cut_up(scores: list[float], start: int, end: int) -> None:
    while end - start > LONGEST_RUN:
        reach = range(start + _SHORTEST_CLAUSE, min(start + LONGEST_RUN, end - _SHORTEST_CLAUSE))
        best = max(reach, key=scores.__getitem__)
        if scores[best] == -inf:
            start = reach[-1]
        else:
            scores[best], start = inf, best
