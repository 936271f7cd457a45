"""Defines what a transformation is given and what it returns, and chains transformations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field, replace
from functools import cached_property

from ..structures.lexicon.lookups import Lexicon
from ..structures.trees import Bracket, Extent, Tree
from .phrases import Phrases, construction_of, phrase_list
from .profile import Profile


@dataclass(frozen=True)
class Variant:
    """Holds a rewritten sentence in which one predicate should keep its roles.

    `origins` holds for each word the source words it stands for, or `None` for a new word.
    Neighbours with the same origin stand for it together. `roles` translates the variant's
    labels into the source's: `None` drops a label, and one that is not listed stays.
    With `origins_are_arguments`, a span over several origins is shared out among them by length.
    """

    words: tuple[str, ...]
    origins: tuple[Extent | None, ...]
    roles: Mapping[str, str | None] = field(default_factory=dict)
    origins_are_arguments: bool = False

    def __post_init__(self) -> None:
        if len(self.words) != len(self.origins):
            raise ValueError(f"{len(self.words)} words have {len(self.origins)} origins")

    def position_of(self, source_position: int) -> int | None:
        """Return the position of the word that stands for just this source word, if any."""
        origin = source_position, source_position + 1
        return self.origins.index(origin) if origin in self.origins else None

    def source_label(self, label: str) -> str | None:
        if not self.roles:
            return label
        prefix = label[:2] if label.startswith(("R-", "C-")) else ""
        role = label.removeprefix(prefix)
        translated = self.roles.get(role, role)
        return translated and prefix + translated


@dataclass
class Target:
    """Describes one predicate in one tree of its sentence, for a transformation to rewrite.

    `path` has the nodes from the root down to the predicate. `phrases` are the predicate, its
    siblings and those of its ancestors, in sentence order. `places` has for each sibling's extent
    how many levels up it hangs, and from what.
    """

    words: tuple[str, ...]
    tree: Tree
    predicate: int
    roleset: str
    lexicon: Lexicon
    profile: Profile
    shared: InitVar[Phrases | None] = None

    def __post_init__(self, shared: Phrases | None) -> None:
        self.linked = shared or Phrases(self.tree)
        self.path = path = self.linked.path_to(self.predicate)
        self.phrases = phrase_list(path)
        self.construction = construction_of(path)
        self.places = {
            (child.start, child.end): (levels, parent.label)
            for levels, parent in enumerate(path[-2::-1])
            for child in parent.children
            if not child.start <= self.predicate < child.end
        }

    @cached_property
    def phrase_extents(self) -> tuple[Extent, ...]:
        """Return for each word the extent of its entry in `phrases`."""
        extents: list[Extent] = []
        for phrase in self.phrases:
            extents += [(phrase.start, phrase.end)] * (phrase.end - phrase.start)
        return tuple(extents)

    def rewritten(self, pieces: Iterable[int | str]) -> Variant:
        """Make a variant of source words, given by position, and new words."""
        pieces = list(pieces)
        return Variant(
            tuple([piece if isinstance(piece, str) else self.words[piece] for piece in pieces]),
            tuple([None if isinstance(piece, str) else (piece, piece + 1) for piece in pieces]),
        )

    def replaced(self, substitutes: Mapping[int, str]) -> Variant:
        """Make a variant with other words at some positions."""
        return Variant(
            tuple(substitutes.get(position, word) for position, word in enumerate(self.words)),
            tuple((position, position + 1) for position in range(len(self.words))),
        )

    def by_phrase(self, variant: Variant) -> Variant:
        """Let each word of `variant` stand for the whole of its entry in `phrases`.

        Those entries are then the only arguments that the variant can vote for.
        """
        extents = self.phrase_extents
        origins = tuple([origin and extents[origin[0]] for origin in variant.origins])
        return Variant(variant.words, origins, variant.roles, origins_are_arguments=True)


Transformation = Callable[[Target], Iterable[Variant]]


def compose(steps: Sequence[Transformation], target: Target) -> list[Variant]:
    """Apply each step to every variant that the one before it made."""
    variants = list(steps[0](target))
    for step in steps[1:]:
        variants = [
            _chained(first, second)
            for first in variants
            if (inner := _target_in(first, target))
            for second in step(inner)
        ]
    return variants


def _target_in(variant: Variant, target: Target) -> Target | None:
    """Return the predicate as a target in a variant, under what is left of the source's tree."""
    predicate = variant.position_of(target.predicate)
    if predicate is None:
        return None
    sources: list[int | None] = []
    for word, origin in zip(variant.words, variant.origins, strict=True):
        if origin is None:
            sources.append(None)
        else:
            same = (i for i in range(*origin) if target.words[i] == word and i not in sources)
            sources.append(next(same, origin[0]))
    brackets = []
    for start, end, label in target.tree.brackets:
        inside = [i for i, at in enumerate(sources) if at is not None and start <= at < end]
        if inside and inside[-1] - inside[0] == len(inside) - 1:
            brackets.append(Bracket(inside[0], inside[-1] + 1, label))
    brackets.sort(key=lambda bracket: (bracket.start, -bracket.end))
    tags = tuple("X" if at is None else target.tree.tags[at] for at in sources)
    tree = Tree(tags, tuple(brackets))
    return replace(target, words=variant.words, tree=tree, predicate=predicate)


def _chained(first: Variant, second: Variant) -> Variant:
    origins: list[Extent | None] = []
    for origin in second.origins:
        sources = [source for source in first.origins[slice(*origin or (0, 0))] if source]
        origins.append((min(sources)[0], max(end for _, end in sources)) if sources else None)
    roles = {label: role and first.source_label(role) for label, role in second.roles.items()}
    are_arguments = first.origins_are_arguments or second.origins_are_arguments
    return Variant(second.words, tuple(origins), {**first.roles, **roles}, are_arguments)
