"""Cuts a long sentence down to the clause of one predicate."""

from collections.abc import Iterator, Sequence

from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases import CLAUSES, head_of, other_conjuncts
from ..variants import Target, Variant
from .surface import SENTENCE_ENDS
from .syntax import shortened

# A variant must be this much shorter than its sentence to be worth labelling.
MIN_WORDS_SAVED = 3
LONG_PHRASE_WORDS = 7
MIN_CLAUSE_WORDS = 4
LONG_NOUN_PHRASE_WORDS = 4
WINDOW_BEFORE, WINDOW_AFTER = 6, 8


def cut_to_clause(target: Target) -> Iterator[Variant]:
    """Keep only the predicate's clause, word for word."""
    clause = clause_of(target)
    if len(target.words) - len(clause.positions) >= MIN_WORDS_SAVED:
        yield sentence_of(target, clause.positions)


def shorten_phrases(target: Target) -> Iterator[Variant]:
    """Keep the predicate's clause, and stop each long phrase after its first noun phrase."""
    kept = [i for phrase in _own_phrases(target) for i in range(phrase.start, _early_end(phrase))]
    if len(target.words) - len(kept) >= MIN_WORDS_SAVED:
        yield target.by_phrase(sentence_of(target, kept))


def reduce_to_skeleton(target: Target) -> Iterator[Variant]:
    """Keep the predicate's clause, and apply the rules of `simplify` inside each phrase."""
    kept = [position for phrase in _own_phrases(target) for position in shortened(phrase)]
    if len(kept) < len(target.words):
        yield target.by_phrase(sentence_of(target, kept))


def keep_heads(target: Target) -> Iterator[Variant]:
    """Keep the predicate's clause, with "the" and the head word for each long noun phrase."""
    pieces: list[tuple[str, Extent | None]] = []
    pending = _own_phrases(target)[::-1]
    while pending:
        node = pending.pop()
        if node.label == "NP" and node.end - node.start >= LONG_NOUN_PHRASE_WORDS:
            pieces += [("the", node.extent), (target.words[head_of(node)], node.extent)]
        elif node.children:
            pending += reversed(node.children)
        else:
            pieces.append((target.words[node.start], node.extent))
    if len(target.words) - len(pieces) >= MIN_WORDS_SAVED:
        stop = [] if pieces[-1][0] in SENTENCE_ENDS else [(".", None)]
        words, origins = zip(*pieces, *stop, strict=True)
        yield Variant(words, origins)


def cut_to_window(target: Target) -> Iterator[Variant]:
    """Keep the words around the predicate, so that no mistake of the parser's carries over."""
    start = max(target.predicate - WINDOW_BEFORE, 0)
    end = min(target.predicate + 1 + WINDOW_AFTER, len(target.words))
    if len(target.words) - (end - start) >= MIN_WORDS_SAVED:
        yield target.rewritten(range(start, end))


def make_main_clause(target: Target) -> Iterator[Variant]:
    """Put a distant subject right before its verb: "Ann tried to sing" gives "Ann will sing".

    The subject is the nearest noun phrase to the left on the way up the tree, which covers
    control, coordinated verbs and relative clauses.
    """
    path, tag = target.path, target.tree.tags[target.predicate]
    if not tag.startswith("VB") or path[-2].label != "VP":
        return
    auxiliaries: list[int | str] = []
    in_own_clause = True
    for parent, node in zip(path[-3::-1], path[-2::-1], strict=False):
        left = [child for child in parent.children if child.end <= node.start]
        labels = [child.label for child in left]
        if "NP" in labels:
            subject = [child for child in left if child.label == "NP"][-1]
            break
        if parent.label == "VP" and "VP" in labels:
            continue
        in_own_clause &= parent.label == node.label == "VP"
        if in_own_clause:
            auxiliaries[:0] = [i for child in left if child.label != "TO" for i in child.positions]
            if "TO" in labels:
                auxiliaries.insert(0, "will")
                in_own_clause = False
    else:
        return
    if not auxiliaries and tag in ("VBG", "VBN"):
        auxiliaries = ["was"]
    pieces = [*subject.positions, *auxiliaries, *path[-2].positions]
    if pieces != list(range(subject.start, path[-2].end)):
        yield target.by_phrase(target.rewritten([*pieces, "."]))


def clause_of(target: Target) -> Node:
    """Return the smallest clause with a subject. A relative clause comes with its noun."""
    path = target.path
    for depth in reversed(range(1, len(path) - 1)):
        node, parent = path[depth], path[depth - 1]
        if node.label == "SBAR" and parent.label == "NP":
            return parent
        if node.label in CLAUSES and _has_subject(node, target.predicate):
            if parent.label != "SBAR" or not parent.children[0].label.startswith("WH"):
                return node
            return path[depth - 2] if path[depth - 2].label == "NP" else parent
    return path[0]


def _own_phrases(target: Target) -> list[Node]:
    clause, others = clause_of(target), other_conjuncts(target.path)
    return [
        node for node in target.phrases if node.start in clause.positions and node not in others
    ]


def _has_subject(clause: Node, predicate: int) -> bool:
    return any(child.label == "NP" and child.end <= predicate for child in clause.children)


def _early_end(phrase: Node) -> int:
    if len(phrase.positions) < LONG_PHRASE_WORDS:
        return phrase.end
    # A clause has to reach past its subject.
    earliest = phrase.start + (MIN_CLAUSE_WORDS if phrase.label in CLAUSES else 1)
    ends = (
        node.end
        for node in phrase.walk()
        if node.label == "NP" and not any(child.children for child in node.children)
    )
    return next((end for end in ends if end >= earliest), phrase.end)


def sentence_of(target: Target, positions: Sequence[int]) -> Variant:
    """Make a variant of the words at `positions`, with a full stop if it has no final mark."""
    is_closed = target.words[positions[-1]] in SENTENCE_ENDS
    return target.rewritten(positions if is_closed else [*positions, "."])
