"""Scores frames by CoNLL-2005 role F1, predicate F1 and roleset accuracy."""

from collections.abc import Iterable, Iterator

from ..errors import AnnotationError
from ..structures.frames import Frame
from ..structures.sentences import Sentence
from ..structures.trees import Extent
from .brackets import tree_of
from .counts import Counts, pairs, quote, require_same_length

Frames = dict[int, Frame]


def score_roles(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    end_to_end: bool = False,
    verbs_only: bool = False,
) -> Counts:
    """Count whole arguments as `srl-eval.pl` does, with predicates paired by position.

    The arguments of a predicate that gold lacks cost precision only if `end_to_end`.
    `verbs_only` keeps, on both sides, the predicates whose gold tag starts with VB.
    """
    return sum(roles_by_sentence(gold, predicted, end_to_end, verbs_only), Counts())


def roles_by_sentence(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    end_to_end: bool = False,
    verbs_only: bool = False,
) -> list[Counts]:
    counts = []
    for wanted, found in _paired_frames(gold, predicted, verbs_only):
        predicates = wanted.keys() | found.keys() if end_to_end else wanted.keys()
        counts.append(sum((score_frame(wanted.get(p), found.get(p)) for p in predicates), Counts()))
    return counts


def score_frame(gold: Frame | None, predicted: Frame | None) -> Counts:
    return Counts.matching(_whole_arguments(gold), _whole_arguments(predicted))


def score_predicates(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], verbs_only: bool = False
) -> Counts:
    frames = _paired_frames(gold, predicted, verbs_only)
    return sum((Counts.matching([*wanted], [*found]) for wanted, found in frames), Counts())


def roleset_accuracy(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], verbs_only: bool = False
) -> float:
    """Return the share of gold predicates that were found and given the right roleset."""
    total = Counts()
    for wanted, found in _paired_frames(gold, predicted, verbs_only):
        total += Counts.matching(
            ((frame.predicate, frame.roleset) for frame in wanted.values()),
            ((frame.predicate, frame.roleset) for frame in found.values()),
        )
    return total.recall


def _paired_frames(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], verbs_only: bool
) -> Iterator[tuple[Frames, Frames]]:
    for wanted, found in pairs(gold, predicted):
        require_same_length(wanted, found)
        if wanted.frames is None or found.frames is None:
            side = "gold" if wanted.frames is None else "predicted"
            raise AnnotationError(f"cannot score {quote(wanted)}: it has no {side} frames")
        scored = set(range(len(wanted)))
        if not wanted.all_predicates:
            scored = {frame.predicate for frame in wanted.frames}
        if verbs_only:
            tags = tree_of(wanted).tags
            scored = {position for position in scored if tags[position].startswith("VB")}
        yield (
            {frame.predicate: frame for frame in wanted.frames if frame.predicate in scored},
            {frame.predicate: frame for frame in found.frames if frame.predicate in scored},
        )


def _whole_arguments(frame: Frame | None) -> list[tuple[str, tuple[Extent, ...]]]:
    """Join each `C-X` to the latest `X`, or let it stand for `X`. `V` is not scored."""
    arguments: list[tuple[str, list[Extent]]] = []
    latest: dict[str, list[Extent]] = {}
    for start, end, label, _ in sorted(frame.arguments if frame else ()):
        role = label.removeprefix("C-")
        if role == label or role not in latest:
            latest[role] = []
            arguments.append((role, latest[role]))
        latest[role].append((start, end))
    return [(role, tuple(pieces)) for role, pieces in arguments if role != "V"]
