"""One triple for each conjunct of a subject or object that is joined by "and"."""

from collections.abc import Iterator

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.syntax import Syntax, word_set
from .parts import Triple, without_asides

# What is said of these conjuncts together is not true of each.
_COLLECTIVE = word_set(
    """between among together each_other combined combines combine merged merge merges met meet
    married marry agreed differ differed share shared split total totaled totalled consists
    consist consisted comprises comprise comprised composed respectively"""
)
_MOST_TRIPLES = 32


def split_conjunctions(syntax: Syntax, triple: Triple) -> Iterator[Triple]:
    subjects = _choices(syntax, triple.subject[0])
    objects = _choices(syntax, triple.object[0])
    count = len(subjects) * len(objects)
    if not 1 < count <= _MOST_TRIPLES or _is_collective(syntax, triple):
        yield triple
        return
    # "A and B are C and D" does not say which is which.
    if _relation_words(syntax, triple)[-1] in ("are", "were"):
        subjects = [triple.subject]
    for subject in subjects:
        for first in objects:
            yield triple._replace(subject=subject, object=(*first, *triple.object[1:]))


def _relation_words(syntax: Syntax, triple: Triple) -> list[str]:
    parts = ([p] if isinstance(p, str) else syntax.words[slice(*p)] for p in triple.relation)
    return [word for part in parts for word in part]


def _is_collective(syntax: Syntax, triple: Triple) -> bool:
    words = _relation_words(syntax, triple)
    for start, end in triple.object:
        words += [syntax.words[start], " ".join(syntax.words[start:end][-2:])]
    return "respectively" in syntax.words or not _COLLECTIVE.isdisjoint(words)


def _choices(syntax: Syntax, extent: Extent) -> list[tuple[Extent, ...]]:
    """The extent with each conjunct in place of its list, which may follow a preposition."""
    start, end = extent
    if "and" not in syntax.words[start:end]:
        return [(extent,)]
    phrase, *others = syntax.cover(start, end)
    if phrase.label == "PP":
        phrase = phrase.children[-1]
    conjuncts = [] if others else _conjuncts(phrase)
    lead = ((start, phrase.start),) if start < phrase.start else ()
    return [(*lead, without_asides(syntax, each.extent)) for each in conjuncts] or [(extent,)]


def _conjuncts(phrase: Node) -> list[Node]:
    if phrase.label != "NP" or not any(child.word == "and" for child in phrase.children):
        return []
    parts = [child for child in phrase.children if child.label not in (",", ":", "CC")]
    are_phrases = all(part.label == "NP" for part in parts)
    # "Ann and Bob", but not "Procter and Gamble Co."
    are_words = all(part.label in ("NNP", "NNS", "NN", "PRP") for part in parts) and all(
        left.end < right.start for left, right in zip(parts, parts[1:], strict=False)
    )
    return parts if are_phrases or are_words else []
