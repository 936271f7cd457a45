"""Defines the kinds of analysis that a sentence's record can hold, and their stored form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from ...structures.frames import Argument, Frame
from ...structures.trees import Bracket, Tree
from ...structures.words import Words

T = TypeVar("T")


@dataclass(frozen=True)
class Layer(Generic[T]):
    """Names one kind of analysis, and converts it to and from sequences of numbers and strings."""

    name: str
    component: str
    pack: Callable[[T], Any]
    unpack: Callable[[Any], T]


class FrameSet(NamedTuple):
    """Holds a sentence's frames, and whether every predicate has one."""

    frames: tuple[Frame, ...]
    all_predicates: bool = True


def _pack_tree(tree: Tree) -> Any:
    return tree.tags, tree.brackets, tree.functions, tree.probabilities


def _unpack_tree(data: Sequence[Any]) -> Tree:
    tags, brackets, *more = data
    return Tree(tags, tuple(map(Bracket._make, brackets)), *more)


def _pack_frames(found: FrameSet) -> Any:
    rows = [
        (f.predicate, f.roleset, f.arguments, f.particles, f.factuality, f.names)
        for f in found.frames
    ]
    return rows, found.all_predicates


def _unpack_frames(data: Sequence[Any]) -> FrameSet:
    rows, all_predicates = data
    frames = [
        Frame(predicate, roleset, tuple(map(Argument._make, arguments)), *more)
        for predicate, roleset, arguments, *more in rows
    ]
    return FrameSet(tuple(frames), all_predicates)


# The other layers count in these words. Their offsets are stored from the sentence's start.
WORDS: Layer[Words] = Layer("words", "ss_prpn_parser", tuple, Words._make)
TREE: Layer[Tree] = Layer("tree", "ss_prpn_parser", _pack_tree, _unpack_tree)
FRAMES: Layer[FrameSet] = Layer("frames", "adut_srl", _pack_frames, _unpack_frames)
# For a sentence with markup, its text without that.
PLAIN_TEXT: Layer[str] = Layer("text", "ss_prpn_parser", str, str)
# For a misspelt sentence, what each word was meant to be.
SPELLING: Layer[tuple[str, ...]] = Layer("spelling", "adut_srl", tuple, tuple)
# For each resolved pronoun: its position, how many characters away its referent's sentence starts,
# the start of that sentence's checksum, and the referent's words there.
REFERENTS: Layer[tuple[tuple[int, int, str, int, int], ...]] = Layer(
    "referents", "pronoun_resolver", tuple, tuple
)
# For a sentence that the English rules must leave alone, spaCy's code of its language.
LANGUAGE: Layer[str] = Layer("language", "ss_prpn_parser", str, str)
