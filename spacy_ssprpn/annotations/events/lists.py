"""Joins a list item to the list's introduction, as "(a) keep pets" to "The tenant shall not:".

The introduction is called the stem. The two become one sentence with one tree, so that all other
rules see the stem's subject, modal, negation and condition.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...structures.nodes import Node
from ...structures.sentences import Sentence
from ...structures.trees import Bracket, Tree
from ..phrases.heads import COPULAS
from ..phrases.syntax import CLAUSES, FINITE, PUNCTUATION, VERBS, Syntax, word_set
from .predication import DO, HAVE, NOT

_MARKER = re.compile(
    r"""(?P<bullet>[-–—*+•·▪◦●■‣]) | \(?(?P<roman>[ivx]{1,5})[.)] | \(?(?P<letter>[a-z])[.)]
    | \(?(?P<capital>[A-Z]|[IVX]+)[.)] | \(?(?P<number>\d{1,3})\.?[.)]
    | (?P<section>\d+(\.\d+)+\.?)""",
    re.VERBOSE,
)
_BEFORE_VERB = NOT | word_set("to shall will may must can cannot should would could might")
_LAST_IN_STEM = _BEFORE_VERB | word_set(": — – -- if unless that")


def marker_style(words: Sequence[str]) -> str:
    """Return the kind of list marker that the words begin with, or "" if they have none."""
    for size in (3, 2, 1):
        if len(words) > size and (match := _MARKER.fullmatch("".join(words[:size]))):
            return match["bullet"] or str(match.lastgroup)
    return ""


def stem_length(words: Sequence[str]) -> int:
    """Return how many of a sentence's words introduce a list, or 0 if it opens none."""
    if words[-1].lower() in _LAST_IN_STEM:
        return len(words)
    for at in range(len(words) - 1, 0, -1) if ":" in words else ():
        if words[at] == ":" and (
            words[at - 1].lower() in _BEFORE_VERB or marker_style(words[at + 1 : at + 5])
        ):
            return at + 1
    return 0


def lacks_subject(syntax: Syntax) -> bool:
    """Tell whether a sentence is a phrase or an imperative, and so may be an unmarked item."""
    top = syntax.root.children[0]
    first = top.child(("NP", "S", "VP", *VERBS))
    return top.label not in CLAUSES or first is None or first.label not in ("NP", "S")


def joined(stem: Sentence, length: int, item: Sentence) -> Sentence | None:
    """Join `item` to the first `length` words of `stem`, or return None if it does not attach."""
    assert stem.tree and item.tree
    words, size = stem.words[:length], length + len(item)
    kept = (b._replace(end=min(b.end, length)) for b in stem.tree.brackets if b.start < length)
    outer = Syntax(words, Tree(stem.tree.tags[:length], tuple(kept)))
    inner = Syntax(item.words, item.tree)
    last = outer.leaves[outer.trimmed(0, length)[1] - 1]
    host, label = _place(last, inner)
    if host is None:
        return None
    spine = {host, *host.ancestors()}
    brackets = [
        Bracket(
            node.start,
            size if node in spine else node.end,
            "S" if node is host and node.label == "FRAG" and label == "VP" else node.label,
        )
        for node in outer.phrases
    ]
    if host.parent is outer.root and label == "VP" and host.label not in CLAUSES:
        brackets[0] = brackets[0]._replace(label="S")  # "The club:" is the subject
        if host.label == "NP":
            brackets.insert(1, Bracket(0, last.end, "NP"))
    brackets += [
        Bracket(node.start + length, node.end + length, label if k == 0 else node.label)
        for k, node in enumerate(inner.phrases)
    ]
    frames = [
        replace(
            frame,
            arguments=tuple(
                a._replace(end=size) if host.start >= a.start and a.end >= last.end else a
                for a in frame.arguments
                if a.start < length
            ),
        )
        for frame in stem.frames or ()
        if frame.predicate < length
    ]
    frames += [frame.moved(lambda at: at + length) for frame in item.frames or ()]
    tree = Tree((*outer.tags, *inner.tags), tuple(brackets))
    return Sentence((*words, *item.words), tree, tuple(frames))


def _place(last: Node, item: Syntax) -> tuple[Node | None, str]:
    """Return the phrase of the stem that the item belongs in, and the label that it has there."""
    top, spine = item.root.children[0], list(last.ancestors())[:-1]
    verbal = [node for node in spine if node.label == "VP" or node.label in ("SINV", "SQ")]
    skipped = PUNCTUATION | {"LS", "RB", "CC"}
    first = next((leaf for leaf in item.leaves if leaf.label not in skipped), top)
    is_verb = lacks_subject(item) and (first.label in VERBS or first.label in ("MD", "TO"))
    if not spine or len(item.root.children) > 1 or top.word:
        return None, ""
    if last.label == "IN":
        return spine[0], "S" if is_verb else top.label
    if is_verb and first.label in FINITE:
        # "if the tenant:" lacks only its verb.
        for node in spine[: spine.index(verbal[0])] if verbal else ():
            if node.label != "NP" and node.parent and "SBAR" in (node.label, node.parent.label):
                return node, "VP"
    if (
        is_verb
        and verbal
        and (last.word in _BEFORE_VERB | HAVE | DO | COPULAS)
        and first.label != "TO"
    ):
        return verbal[0], "VP"
    if is_verb and first.label in ("VB", "VBP"):
        # "You must not do any of these:" reaches an order, and "It has three steps:" does not.
        hosts = (node for node in verbal if node.child(("MD", "TO")) or node.children[0].word in DO)
        return next(hosts, None), "VP"
    if verbal:
        return verbal[0], "S" if is_verb else top.label
    return (spine[-1] if is_verb and first.label in FINITE | {"VBN"} else None), "VP"
