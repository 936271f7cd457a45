"""Offers the labellers (bases) that ADUT can wrap: a trained one, a BIO tagger, or an ensemble."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from spacy import registry

from ..errors import SettingError
from ..pipeline.components.weights import Weights
from ..pipeline.labeller.ilp import decode_frame
from ..pipeline.labeller.model import Labeller
from ..structures.frames import PARTICLE, Frame, Query, RoleLabeller, ScoredFrame, pieces
from ..structures.lexicon.lemmas import lemma_of, stems
from ..structures.lexicon.lookups import bundled_lexicon
from ..structures.memo import Memo
from ..structures.trees import Extent
from .guards import ask_base
from .polls import Vote, combine
from .protocol import Base, as_base

# Maps words to AllenNLP's {"verbs": [{"tags": [...]}, ...]}, or just to the lists of tags.
BioTagger = Callable[[list[str]], Mapping[str, Any] | Sequence[Sequence[str]]]


class StoredLabeller(Weights[Labeller], Base):
    """Wraps one of this package's labellers, whose weights are saved with the pipeline."""

    name = "role_labeller"

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return self.ready().label(queries)

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        return self.get().finish(query, frames)

    def is_undescribed(self, roleset: str) -> bool:
        return self.get().rolesets.is_undescribed(roleset)

    def knows(self, word: str) -> bool:
        """Tell whether the labeller has a roleset for this word, as it has for a taught verb."""
        index = self.get().rolesets
        return word in index.aliases or not {*stems(word)}.isdisjoint(index.lemmas.get(word, ()))


class BioLabeller(Base):
    """Wraps a BIO tagger as a base. A predicate that the tagger misses gets no frame from it."""

    gives_probabilities = False

    def __init__(self, tagger: BioTagger) -> None:
        self.tagger, self.is_english, self._rolesets = tagger, True, Memo(self._unknown_sense)
        self.name = getattr(tagger, "__qualname__", type(tagger).__name__)

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return [self._label(query) for query in queries]

    def _label(self, query: Query) -> list[ScoredFrame]:
        answer, wanted = self.tagger(list(query.words)), query.predicates
        verbs: Any = (
            answer["verbs"] if isinstance(answer, Mapping) else [{"tags": t} for t in answer]
        )
        frames = {}
        for verb in verbs:
            tags = list(verb["tags"])
            if len(tags) != len(query.words):
                raise ValueError(f"{len(query.words)} words got {len(tags)} tags")
            # Of a variant, most frames are not wanted.
            if wanted is None or any(tags[at].endswith("-V") for at in wanted):
                predicate, spans = _read_tags(tags)
                if predicate is not None:
                    roleset = verb.get("frame") or self._rolesets[query.words[predicate].lower()]
                    frames[predicate] = ScoredFrame(predicate, roleset, spans)
        return [frames[at] for at in (sorted(frames) if wanted is None else wanted) if at in frames]

    def _unknown_sense(self, word: str) -> str:
        lemma = bundled_lexicon().lemmatise(word, "v") if self.is_english else None
        return f"{lemma or word}.XX"


def _read_tags(tags: Sequence[str]) -> tuple[int | None, dict[Extent, dict[str, float]]]:
    """Return the position of the predicate, if one is tagged, and the spans."""
    runs: list[list[Any]] = []  # start, end and label
    for position, tag in enumerate(tags):
        if tag == "O":
            continue
        if not tag.startswith(("B-", "I-")):
            raise ValueError(f"{tag!r} is not a BIO tag")
        # AllenNLP can give an I- with no B- before it. That opens a span too.
        if tag[0] == "I" and runs and runs[-1][1] == position and runs[-1][2] == tag[2:]:
            runs[-1][1] += 1
        else:
            runs.append([position, position + 1, tag[2:]])
    predicate = next((start for start, _, label in runs if label == "V"), None)
    spans: dict[Extent, dict[str, float]] = {}
    for start, end, label in runs:
        start += start == predicate
        if start < end:
            spans[start, end] = {PARTICLE if label == "V" else label: 1.0}
    return predicate, spans


class CombinedLabeller(Base):
    """Averages several labellers. The first chooses predicates and rolesets, and runs `finish`."""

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

    def finish(self, query: Query, frames: Sequence[Frame]) -> tuple[Frame, ...]:
        return self.bases[0].finish(query, frames)

    def is_undescribed(self, roleset: str) -> bool:
        return any(base.is_undescribed(roleset) for base in self.bases)


def _mean(query: Query, first: ScoredFrame, others: Sequence[list[ScoredFrame]]) -> ScoredFrame:
    everything = frozenset(range(len(query.words)))
    votes = [
        (Vote("base", query.words, frame.spans, everything), 1.0)
        for frames in others
        for frame in frames
        if frame.predicate == first.predicate
    ]
    return combine(first, votes)


class TagsOnly(Base):
    """Reduces a labeller's output to what BIO tags hold: the best frame, no scores or senses."""

    gives_probabilities = False

    def __init__(self, base: Base) -> None:
        self.base, self.name = base, base.name

    def label(self, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
        return [list(map(_bare, frames)) for frames in self.base.label(queries)]


def _bare(scored: ScoredFrame) -> ScoredFrame:
    roleset = f"{lemma_of(scored.roleset)}.XX"
    return ScoredFrame(scored.predicate, roleset, as_tags(decode_frame(scored)))


def as_tags(frame: Frame) -> dict[Extent, dict[str, float]]:
    """Return the spans of a frame as a tagger would give them, each with a probability of 1."""
    return {piece[:2]: {piece.label: 1.0} for piece in pieces(frame)}


@registry.misc("spacy_ssprpn.Labeller.v1")
def stored_labeller(path: str | None = None) -> StoredLabeller:
    """Return the bundled labeller, or a trained one from a folder or saved pipeline."""
    return StoredLabeller(Labeller, path)


@registry.misc("spacy_ssprpn.BioLabeller.v1")
def bio_labeller(tagger: Any) -> BioLabeller:
    """Wrap a function from words to BIO tags, or an AllenNLP predictor."""
    return BioLabeller(getattr(tagger, "predict_tokenized", tagger))


@registry.misc("spacy_ssprpn.CombinedLabeller.v1")
def combined_labeller(bases: dict[str, Any]) -> CombinedLabeller:
    """Combine bases in the order of their names, since saving sorts a config's keys."""
    return CombinedLabeller([bases[name] for name in sorted(bases)])


def stored_parts(base: RoleLabeller) -> list[StoredLabeller]:
    """Return the labellers in `base` whose weights are saved with the pipeline."""
    return [member for member in members(base) if isinstance(member, StoredLabeller)]


def members(base: RoleLabeller) -> list[RoleLabeller]:
    """Return the single labellers that a base is made of."""
    if isinstance(base, CombinedLabeller):
        return [member for part in base.bases for member in members(part)]
    return [base]


def set_language(base: RoleLabeller, is_english: bool) -> None:
    for member in members(base):
        if isinstance(member, BioLabeller):
            member.is_english = is_english
