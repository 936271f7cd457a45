"""Rewrites a reordered sentence with another language's case markers, endings and script."""

import random
from collections.abc import Mapping, Sequence

from spacy_ssprpn.structures.nodes import Node

from .drafts import Draft, is_verb
from .grammars import Grammar
from .reordering import subject_of

_COPULAS = {"is", "are", "am", "be", "was", "were", "been", "'m", "'re", "'s"}
_REPLACED_SHARE = 0.93


def reword(
    draft: Draft, grammar: Grammar, similar: Mapping[str, Sequence[str]], chance: random.Random
) -> None:
    """Replace the draft's words. `similar` offers content words in the grammar's script."""
    marks = {node: _mark(node, draft) for node in draft.root.walk() if node.word or node.children}
    for node in marks:
        if node.word:
            _replace(node, grammar, similar, chance)
    for node, mark in marks.items():
        forms = grammar.forms.get(mark)
        if forms and (node.word or node.children):
            _append(node, chance.choice(forms))
    _join_suffixes(draft)


def _mark(node: Node, draft: Draft) -> str:
    """Name the marker or ending that follows a node, if any."""
    parent = node.parent
    if parent is None:
        return ""
    if node.label == "NP" and node is subject_of(parent):
        return "SUBJECT" if parent.parent is draft.root else "INNER_SUBJECT"
    if node.label == "NP" and parent.label == "VP" and "TMP" not in draft.functions.get(node, ()):
        verb = next(filter(is_verb, parent.children), None)
        if verb and verb.word.lower() not in _COPULAS:
            return "RECIPIENT" if any(n.label == "NP" for n in node.after()) else "OBJECT"
    if node.label.startswith("VB") and node.word.lower() not in _COPULAS:
        return "" if parent.child({"VP"}) else _ending(node, parent)
    if node.label == "PP" and parent.label == "NP":
        return "" if node.children[-1].word.lower() == "of" else "MODIFIER"
    if node.label in ("SBAR", "VP") and parent.label == "NP":
        return "RELATIVE_END"
    if node.label in ("S", "SBAR") and parent.label == "VP":
        return "" if any(child.word for child in node.children) else "COMPLEMENT"
    if node.label == "JJ" and parent.label == "NP":
        return "ADJECTIVE"
    return "ADVERB" if node.label == "RB" and node.word.endswith("ly") else ""


def _ending(verb: Node, phrase: Node) -> str:
    above = phrase.parent
    auxiliary = next(filter(is_verb, above.children), None) if above else None
    if verb.label == "VBN" and not (auxiliary and auxiliary.word.lower().startswith(("ha", "'v"))):
        return "PASSIVE"
    outer = next((n for n in phrase.ancestors() if n.label not in ("VP", "S", "SBAR")), None)
    if outer and outer.label == "NP":
        return "RELATIVE"
    if verb.label == "VBG" or any(sister.label == "CC" for sister in phrase.after()):
        return "LINKING"
    return "PAST" if verb.label in ("VBD", "VBN") else "PRESENT"


def _replace(
    leaf: Node, grammar: Grammar, similar: Mapping[str, Sequence[str]], chance: random.Random
) -> None:
    word = leaf.label if leaf.label in ("``", "''") else leaf.word.lower()
    parent = leaf.parent
    assert parent is not None
    is_auxiliary = is_verb(leaf) and leaf.label != "MD" and parent.child({"VP"})
    if is_auxiliary or leaf.label == "RP":
        leaf.word = ""  # an ending or the verb itself says what an auxiliary or a particle does
    elif forms := grammar.forms.get("is" if word == "'s" and is_verb(leaf) else word):
        leaf.word = _written(chance.choice(forms))
    elif leaf.label == "IN":
        leaf.word = _written(chance.choice(grammar.forms["PREPOSITION"]))
    elif word in similar and chance.random() < _REPLACED_SHARE:
        leaf.word = chance.choice(similar[word])


def _written(form: str) -> str:
    return "" if form == "0" else form


def _append(node: Node, form: str) -> None:
    """Write a marker after a word or a phrase. A noun phrase with a separate one becomes a PP."""
    if not _written(form):
        return
    if node.word:
        node.word += form[1:] if form.startswith("-") else f"+{form}"
        return
    if node.label == "NP" and not form.startswith("-"):
        node.label, node.children = "PP", [Node(0, 0, "NP", children=node.children)]
    node.children = [*node.children, Node(0, 0, "IN", word=form)]


def _join_suffixes(draft: Draft) -> None:
    """Join each suffix to the word before it, and give each part of a form a leaf of its own."""
    holders = {child: node for node in draft.root.walk() for child in node.children}
    previous = None
    for leaf in [node for node in draft.root.walk() if node.word]:
        if leaf.word.isascii():
            previous = leaf
            continue
        first, *others = leaf.word.split("+")
        if first.startswith("-") and previous:
            previous.word, leaf.word = previous.word + first[1:], ""
        else:
            previous, leaf.word = leaf, first.removeprefix("-")
        added = [Node(0, 0, "RP" if is_verb(leaf) else "IN", word=word) for word in others if word]
        sisters = holders[leaf].children
        at = sisters.index(leaf) + 1
        sisters[at:at] = added
        previous = added[-1] if added else previous
