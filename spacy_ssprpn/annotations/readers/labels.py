"""Lists the labels of a sentence, and finds those that are probably typos."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from ...structures.lexicon.irregular import LEMMAS
from ...structures.lexicon.lemmas import stems
from ...structures.lexicon.lookups import bundled_lexicon
from ...structures.sentences import Sentence
from .penn import FUNCTIONS, PHRASES, TAGS
from .propositions import ROLES, long_label

TAG, PHRASE, FUNCTION, ROLE, ROLESET = "tag", "phrase label", "function tag", "role", "roleset"

# The labels of each kind.
Inventory = Mapping[str, Collection[str]]

_LOOKALIKES = str.maketrans("OLI", "011")


class Label(NamedTuple):
    """Pairs a label with its kind, such as ARG0 with "role"."""

    kind: str
    name: str


def labels_in(sentence: Sentence) -> Iterator[tuple[Label, tuple[int, ...]]]:
    """Yield each label of a sentence with its place, which starts with the position of a word."""
    if (tree := sentence.tree) is not None:
        yield from ((Label(TAG, tag), (at,)) for at, tag in enumerate(tree.tags))
        yield from ((Label(PHRASE, bracket.label), bracket[:2]) for bracket in tree.brackets)
        for bracket, functions in zip(tree.brackets, tree.functions or (), strict=False):
            yield from ((Label(FUNCTION, name), bracket[:2]) for name in functions)
    for frame in sentence.frames or ():
        if frame.roleset:
            yield Label(ROLESET, frame.roleset), (frame.predicate,)
        for start, end, name, _ in frame.arguments:
            yield Label(ROLE, name), (start, end, frame.predicate)


@cache
def standard_labels(kind: str) -> Collection[str]:
    """Return the labels of a kind that the Penn Treebank, PropBank and their kin use."""
    if kind == ROLESET:
        return bundled_lexicon().table("descriptions").keys()
    roles = {f"{prefix}{role}" for prefix in ("", "R-", "C-") for role in ROLES} | {"C-V"}
    return {TAG: TAGS, PHRASE: PHRASES, FUNCTION: FUNCTIONS, ROLE: roles}[kind]


def meant_label(label: Label, word: str, known: Collection[str]) -> str | None:
    """Return the known name that an unknown label on this word is probably a typo of, if any."""
    if label.kind == ROLESET:
        return _meant_roleset(label.name, word.lower(), known)
    spelt_out = (long_label(label.name), f"ARGM-{label.name.upper()}", f"C-{label.name}")
    return next((name for name in spelt_out if name in known), None) or near_miss(label.name, known)


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that differs only in case or punctuation, or by one slip of a key."""
    upper = name.upper()

    def distance(other: str) -> tuple[bool, ...]:
        return (
            other.upper() != upper,
            _skeleton(other) != _skeleton(name),
            sorted(other.upper()) != sorted(upper),
            other[:1].upper() != upper[:1],
            set(other.upper()) != set(upper),
        )

    near = [
        other
        for other in sorted(known)
        if _skeleton(other) == _skeleton(name) or OSA.distance(other.upper(), upper) <= 1
    ]
    return min(filter(_skeleton, near), key=distance, default=None) if _skeleton(name) else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return "; did you mean …?" if `name` is nearly a known name, and else ""."""
    meant = near_miss(name, known)
    return f"; did you mean {meant}?" if meant else ""


def _meant_roleset(name: str, word: str, known: Collection[str]) -> str | None:
    """Return the roleset that `name` mistypes, if it does. A new sense of a lemma is no typo.

    The slip is in its form, as in arrest.1, or in a lemma that is nearly that of `word`.
    """
    stem, dot, sense = name.rpartition(".")
    if not dot:
        stem, sense = re.findall(r"(?s)(.*?)[\W_]*(\d*)\Z", name)[0]
    digits = (sense or "1").upper().translate(_LOOKALIKES)
    sense = f"{int(digits):02}" if re.fullmatch("[0-9]{1,4}", digits) else sense
    lexicon, known_stems = bundled_lexicon(), {each.rpartition(".")[0] for each in known}
    is_word = any(stem in lexicon.table(f"wordnet_{pos}") for pos in "vn")
    if stem not in known_stems and not is_word:
        lemmas = {word, LEMMAS.get(word, word), *stems(word)}
        fitting = [each for each in known_stems if each.partition("_")[0] in lemmas]
        inflected = sorted(lemmas.intersection(fitting)) if stem == word else []
        stem = near_miss(stem, fitting) or next(iter(inflected), None) or stem
    return f"{stem}.{sense}" if f"{stem}.{sense}" != name else None


def _skeleton(name: str) -> str:
    """Return a name's letters and digits, with those that look alike made the same."""
    return re.sub(r"[\W_]", "", name.upper()).translate(_LOOKALIKES)
