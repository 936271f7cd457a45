"""Rewrites a sentence by its tree. Each word that is left stands for its whole phrase."""

from collections.abc import Iterator

from ...annotations.phrases.syntax import PUNCTUATION
from ...structures.nodes import Node
from ..phrases import NOUN_PHRASES, head_of, is_coordination, other_conjuncts
from ..variants import Target, Variant

DELETED = frozenset({"ADVP", "PP", "PRN"})
NOMINATIVES = {"me": "I", "him": "he", "her": "she", "us": "we", "them": "they"}


def align_to_phrases(target: Target) -> Iterator[Variant]:
    """Move the base's spans to the parser's phrases, which needs no new call to the base."""
    yield Variant(target.words, target.phrase_extents, origins_are_arguments=True)


def simplify(target: Target) -> Iterator[Variant]:
    """Apply the paper's seven rules, first inside the predicate's phrases, then on those as well.

    The first variant keeps every candidate argument, so it can vote on all of them.
    """
    others = other_conjuncts(target.path)
    phrases = [phrase for phrase in target.phrases if phrase not in others]
    core = [phrase for phrase in phrases if phrase.label not in DELETED]
    light: list[int | str] = [i for phrase in phrases for i in shortened(phrase)]
    bare = _as_finite_clause(target, core)
    if len(light) < len(target.words):
        yield target.by_phrase(target.rewritten(light))
    if bare is not None:
        yield target.by_phrase(bare)
    elif len(core) < len(phrases):
        yield target.by_phrase(target.rewritten(i for node in core for i in shortened(node)))


def shortened(phrase: Node) -> list[int]:
    """Return the words that the rules leave of a phrase, which is never deleted as a whole."""
    kept: list[int] = []
    pending = [phrase]
    while pending:
        node = pending.pop()
        children = [child for child in node.children if child.label not in DELETED]
        if not children:
            kept += node.positions
        elif node.label in ("NP", "VP") and is_coordination(node) and children[0].children:
            pending.append(children[0])
        elif node.label in NOUN_PHRASES and children[0].label in NOUN_PHRASES:
            possessed = children[0].children[-1].label == "POS"
            pending += [children[-1], children[0]] if possessed and children[1:] else children[:1]
        elif node.label in NOUN_PHRASES:
            words = [child for child in children if child.label not in PUNCTUATION]
            ends = (words[0].start, head_of(node), words[-1].end - 1) if words else node.positions
            kept += sorted(set(ends))
        else:
            pending += reversed(children)
    return kept


def _as_finite_clause(target: Target, phrases: list[Node]) -> Variant | None:
    """Turn "She asked him to go" into "She asked that he can go", for the predicate "go"."""
    at = next(index for index, phrase in enumerate(phrases) if phrase.start == target.predicate)
    if at == 0 or phrases[at - 1].label != "TO":
        return None
    subjects = [index for index in range(at) if phrases[index].label == "NP"]
    if not subjects:
        return None
    subject = phrases[subjects[-1]]
    # What stands between the subject and "to" goes, and "that" needs a verb before it.
    before = [i for phrase in phrases[: subjects[-1]] for i in shortened(phrase)]
    embedded = bool(before) and target.tree.tags[before[-1]].startswith("VB")
    after = [i for phrase in phrases[at:] for i in shortened(phrase)]
    opening: list[int | str] = [*before, "that"] if embedded else []
    variant = target.rewritten([*opening, *shortened(subject), "can", *after])
    words = tuple(
        NOMINATIVES.get(word.lower(), word) if origin == subject.extent else word
        for word, origin in zip(variant.words, variant.origins, strict=True)
    )
    return Variant(words, variant.origins)
