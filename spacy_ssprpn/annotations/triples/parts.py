"""A triple as plain data, and the trimming that its rules share."""

from typing import NamedTuple

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.syntax import CONJUNCTIONS, Syntax


class Triple(NamedTuple):
    """Each part is made of runs of words. A string in `relation` is a word that is only implied.

    `event` is an index into the sentence's events.
    """

    subject: tuple[Extent, ...]
    relation: tuple[Extent | str, ...]
    object: tuple[Extent, ...]
    score: float
    asserted: bool = True
    event: int | None = None


def without_asides(syntax: Syntax, extent: Extent) -> Extent:
    """Without a closing apposition or relative clause after a comma, which has its own triple."""
    start, end = syntax.trimmed(*extent)
    for at in range(start + 1, end - 1):
        if syntax.tags[at] == "," and _opens_aside(syntax, syntax.leaves[at], end):
            return syntax.trimmed(start, at)
    return start, end


def copula_for(syntax: Syntax, subject: Extent) -> str:
    """The verb that an apposition or a bare participle leaves out."""
    nouns: list[str] = []
    for tag in syntax.tags[slice(*subject)]:
        if nouns and tag in ("IN", ",", "WDT", "WP", "VBN", "VBG"):
            break
        nouns += [tag] if tag.startswith("NN") else []
    return "are" if nouns[-1:] == ["NNS"] else "is"


def _opens_aside(syntax: Syntax, comma: Node, end: int) -> bool:
    phrase, following = comma.parent, comma.after()
    if not (phrase and following and phrase.label == "NP" and phrase.end >= end):
        return False
    aside = following[0]
    if aside.label in ("SBAR", "VP"):
        return True
    # A short name or number belongs to what it follows, as in "Monroe, Conn."
    belongs = aside.end - aside.start <= 2 and syntax.tags[aside.start] in ("NNP", "CD")
    return aside.label == "NP" and not belongs and not phrase.child(CONJUNCTIONS)
