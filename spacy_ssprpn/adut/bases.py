"""Bases made of other labellers: a black box that gives BIO tags, and several bases as one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..errors import SettingError
from ..structures.frames import PARTICLE, Query, RoleLabeller, ScoredFrame
from ..structures.lexicon.lookups import bundled_lexicon
from ..structures.trees import Extent
from .combination import Vote, combine
from .guards import ask_base
from .protocol import Base, as_base

# Words in; out, AllenNLP's {"verbs": [{"tags": [...]}, ...]} or just the lists of tags.
BioTagger = Callable[[list[str]], Mapping[str, Any] | Sequence[Sequence[str]]]


class BioLabeller(Base):
    """The tagger chooses its own predicates, and has no say on one that it does not find."""

    gives_probabilities = False

    def __init__(self, tagger: BioTagger) -> None:
        self.tagger = tagger
        self.is_english = True
        self.name = getattr(tagger, "__qualname__", type(tagger).__name__)

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return [self._label(query) for query in queries]

    def _label(self, query: Query) -> list[ScoredFrame]:
        answer = self.tagger(list(query.words))
        verbs: Any = (
            answer["verbs"] if isinstance(answer, Mapping) else [{"tags": t} for t in answer]
        )
        frames = {
            frame.predicate: frame
            for verb in verbs
            if (frame := _frame_of(query.words, verb["tags"], verb.get("frame"), self.is_english))
        }
        wanted = sorted(frames) if query.predicates is None else query.predicates
        return [frames[position] for position in wanted if position in frames]


def _frame_of(
    words: Sequence[str], tags: Sequence[str], roleset: str | None, is_english: bool
) -> ScoredFrame | None:
    if len(tags) != len(words):
        raise ValueError(f"{len(words)} words got {len(tags)} tags")
    pieces: list[tuple[int, int, str]] = []
    for position, tag in enumerate(tags):
        if tag == "O":
            continue
        if not tag.startswith(("B-", "I-")):
            raise ValueError(f"{tag!r} is not a BIO tag")
        # AllenNLP can give an I- with no B- before it. That opens a span too.
        if tag[0] == "I" and pieces and pieces[-1][1:] == (position, tag[2:]):
            pieces[-1] = pieces[-1][0], position + 1, tag[2:]
        else:
            pieces.append((position, position + 1, tag[2:]))
    predicate = next((start for start, _, label in pieces if label == "V"), None)
    if predicate is None:
        return None
    spans: dict[Extent, dict[str, float]] = {}
    for start, end, label in pieces:
        start += start == predicate
        if start < end:
            spans[start, end] = {PARTICLE if label == "V" else label: 1.0}
    if roleset is None:
        # PropBank's notation for a sense that is not known.
        word = words[predicate]
        lemma = bundled_lexicon().lemmatise(word, "v") if is_english else None
        roleset = f"{lemma or word.lower()}.XX"
    return ScoredFrame(predicate, roleset, spans)


class CombinedLabeller(Base):
    """The mean of several bases. The first one chooses the predicates and rolesets."""

    def __init__(self, bases: Sequence[RoleLabeller]) -> None:
        if not bases:
            raise SettingError("There is nothing to combine. Give one base or more.")
        self.name, self.bases = type(self).__name__, list(map(as_base, bases))
        self.gives_probabilities = all(base.gives_probabilities for base in self.bases)

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        firsts = ask_base(self.bases[0], queries)
        chosen = [
            query._replace(predicates=tuple(frame.predicate for frame in frames))
            for query, frames in zip(queries, firsts, strict=True)
        ]
        others = [ask_base(base, chosen) for base in self.bases[1:]]
        return [
            [_mean(query, frame, rest) for frame in frames]
            for query, frames, *rest in zip(queries, firsts, *others, strict=True)
        ]


def _mean(query: Query, first: ScoredFrame, others: Sequence[list[ScoredFrame]]) -> ScoredFrame:
    everything = frozenset(range(len(query.words)))
    votes = [
        Vote("base", query.words, frame.spans, everything)
        for frames in others
        for frame in frames
        if frame.predicate == first.predicate
    ]
    return combine(first, votes, {})


def members(base: RoleLabeller) -> list[RoleLabeller]:
    """The single labellers that a base is made of."""
    if isinstance(base, CombinedLabeller):
        return [member for part in base.bases for member in members(part)]
    return [base]


def set_language(base: RoleLabeller, is_english: bool) -> None:
    for member in members(base):
        if isinstance(member, BioLabeller):
            member.is_english = is_english
