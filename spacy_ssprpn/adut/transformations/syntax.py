"""Rewriting by the tree. Each word that is left stands for its whole phrase."""

from collections.abc import Iterator

from ..phrases import CLAUSES, NOUN_PHRASES, PUNCTUATION_TAGS, Node, head_of
from ..variants import Target, Variant

DELETED = frozenset({"ADVP", "PP", "PRN"})
NOMINATIVES = {"me": "I", "him": "he", "her": "she", "us": "we", "them": "they"}


def align_to_phrases(target: Target) -> Iterator[Variant]:
    """The same words, so no new call to the base, with its spans moved to the parser's phrases."""
    yield target.by_phrase(target.rewritten(range(len(target.words))))


def cut_to_clause(target: Target) -> Iterator[Variant]:
    """The smallest clause that holds the predicate and a subject, with the noun it modifies."""
    path = target.path
    for depth in reversed(range(1, len(path) - 1)):
        node = path[depth]
        if node.label in CLAUSES and _has_subject(node, target.predicate):
            if path[depth - 1].label == "SBAR" and path[depth - 1].children[0].label[:2] == "WH":
                depth -= 1
            if path[depth].label == "SBAR" and path[depth - 1].label == "NP":
                depth -= 1
            break
    else:
        return
    kept = path[depth].positions
    if len(kept) < len(target.words) - 1:
        yield target.by_phrase(target.rewritten([*kept, "."]))


def _has_subject(clause: Node, predicate: int) -> bool:
    return any(child.label == "NP" and child.end <= predicate for child in clause.children)


def simplify(target: Target) -> Iterator[Variant]:
    """The paper's seven rules: first inside the predicate's phrases, then on those as well.

    The first variant keeps every candidate argument, so it can vote on all of them.
    """
    other_conjuncts = _other_verb_phrases(target.path)
    phrases = [phrase for phrase in target.phrases if phrase not in other_conjuncts]
    core = [phrase for phrase in phrases if phrase.label not in DELETED]
    light: list[int | str] = [i for phrase in phrases for i in _shortened(phrase)]
    bare = _as_finite_clause(target, core)
    if len(light) < len(target.words):
        yield target.by_phrase(target.rewritten(light))
    if bare is not None:
        yield target.by_phrase(bare)
    elif len(core) < len(phrases):
        yield target.by_phrase(target.rewritten(i for node in core for i in _shortened(node)))


def _is_coordination(node: Node) -> bool:
    return any(child.label in ("CC", "CONJP") for child in node.children[1:])


def _other_verb_phrases(path: list[Node]) -> list[Node]:
    """The conjuncts and conjunctions beside each coordinated VP that holds the predicate."""
    return [
        child
        for parent, below in zip(path, path[1:], strict=False)
        if parent.label == below.label == "VP" and _is_coordination(parent)
        for child in parent.children
        if child is not below and child.label in ("VP", "CC", "CONJP", ",")
    ]


def _shortened(phrase: Node) -> list[int]:
    """The words that the rules leave of a phrase, which is never deleted as a whole."""
    kept: list[int] = []
    pending = [phrase]
    while pending:
        node = pending.pop()
        children = [child for child in node.children if child.label not in DELETED]
        if not children:
            kept += node.positions
        elif node.label in ("NP", "VP") and _is_coordination(node) and children[0].children:
            pending.append(children[0])
        elif node.label in NOUN_PHRASES and children[0].label in NOUN_PHRASES:
            possessed = children[0].children[-1].label == "POS"
            pending += [children[-1], children[0]] if possessed and children[1:] else children[:1]
        elif node.label in NOUN_PHRASES:
            words = [child for child in children if child.label not in PUNCTUATION_TAGS]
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
    before = [i for phrase in phrases[: subjects[-1]] for i in _shortened(phrase)]
    embedded = bool(before) and target.tree.tags[before[-1]].startswith("VB")
    after = [i for phrase in phrases[at:] for i in _shortened(phrase)]
    opening: list[int | str] = [*before, "that"] if embedded else []
    variant = target.rewritten([*opening, *_shortened(subject), "can", *after])
    words = tuple(
        NOMINATIVES.get(word.lower(), word) if origin == subject.extent else word
        for word, origin in zip(variant.words, variant.origins, strict=True)
    )
    return Variant(words, variant.origins)
