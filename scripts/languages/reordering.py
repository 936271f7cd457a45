"""Moves and drops the phrases of an English sentence, to give it another language's word order."""

import random

from spacy_ssprpn.annotations.phrases.syntax import FINITE
from spacy_ssprpn.structures.nodes import Node

from .drafts import COPULAS, Draft, is_verb
from .grammars import Grammar

_ARTICLES = {"a", "an", "the"}
_PAIRED = {"``", "''", "-LRB-", "-RRB-"}
_ADJUNCTS = {"PP", "ADVP", "SBAR"}
_NOUN_MODIFIERS = {"JJ", "ADJP", "NN", "NML", "VBN"}
_REFLEXIVE_SHARE = 0.3  # of the finite verbs that have no object


def reorder(draft: Draft, grammar: Grammar, chance: random.Random) -> None:
    """Reorder every phrase of the draft. `start`, `index` and `parent` keep the English order."""
    for node in draft.tree.phrases:
        if node.label in ("VP", "SQ", "SINV"):
            _verb_phrase(node, grammar, chance)
        elif node.label in ("PP", "SBAR"):
            _introduced_phrase(node, grammar)
        elif node.label in ("NP", "NML"):
            _noun_phrase(node, grammar, chance)
        elif node.label == "ADJP" and grammar.postpositions:
            _move_to_front(node, {"PP", "S", "SBAR"})
    for node in draft.tree.phrases:
        if node.label == "S":
            _clause(node, grammar, chance)
    for node in draft.tree.phrases if grammar.reflexives else ():
        if node.label == "VP" and chance.random() < _REFLEXIVE_SHARE:
            _add_reflexive(node, chance.choice(grammar.reflexives), before=not grammar.verb_second)


def subject_of(clause: Node) -> Node | None:
    """Return the last noun phrase that stood before the clause's verb phrase in English."""
    verbs = clause.child({"VP"}) if clause.label == "S" else None
    return next((node for node in verbs.before() if node.label == "NP"), None) if verbs else None


def _verb_phrase(node: Node, grammar: Grammar, chance: random.Random) -> None:
    verb = next(filter(is_verb, node.children), None)
    if verb is None or node.child({"CC"}):
        return
    before, after = node.children[: verb.index], node.children[verb.index + 1 :]
    end = [after.pop()] if after and after[-1].label == "." else []
    if grammar.verb_second:
        if verb.label != "TO" and (verb.label not in FINITE or _is_subordinate(node)):
            clauses = [each for each in after if each.label in ("S", "SBAR", ",")]
            middle = [each for each in after if each not in clauses]
            middle = _mirrored(middle) if chance.random() < 0.5 else middle
            node.children = [*before, *middle, verb, *clauses, *end]
    elif chance.random() < grammar.verb_final:
        late = [each for each in after if each.label == "SBAR" and not grammar.relatives_first]
        early = [each for each in after if each not in late]
        keeps_order = node.label != "VP" or (not node.child({"VP"}) and chance.random() < 0.25)
        node.children = [*before, *(early if keeps_order else _mirrored(early)), verb, *late, *end]
    elif grammar.modifiers_first and not node.child({"VP"}):
        _move_to_front(node, {"PP", "ADVP"} if node.child({"NP"}) else {"ADVP"})
    elif grammar.clitics and after and _is_pronoun(after[0]):
        node.children = [*before, after[0], verb, *after[1:], *end]


def _introduced_phrase(node: Node, grammar: Grammar) -> None:
    first, *rest = node.children
    if not rest:
        return
    modifies_noun = node.parent is not None and node.parent.label == "NP"
    if first.label.startswith("WH") and modifies_noun and grammar.relatives_first:
        node.children = rest
    elif first.word or first.label == "WHADVP":
        is_last = grammar.postpositions and (node.label == "PP" or grammar.relatives_first)
        if is_last:
            node.children = [*rest, first]


def _noun_phrase(node: Node, grammar: Grammar, chance: random.Random) -> None:
    if not grammar.articles and len(node.children) > 1:
        node.children = [each for each in node.children if each.word.lower() not in _ARTICLES]
    if not node.children or node.child({"CC"}):
        return
    if grammar.modifiers_first and node.children[0].label == "NP":
        _move_to_front(node, {"PP", "SBAR", "VP", "S"} if grammar.relatives_first else {"PP"})
    elif grammar.adjectives_last and node.children[-1].label in ("NN", "NNS"):
        *others, noun = node.children
        late: list[Node] = []
        while others and others[-1].label in _NOUN_MODIFIERS and chance.random() < 0.85:
            late.append(others.pop())
        node.children = [*others, noun, *late]


def _clause(node: Node, grammar: Grammar, chance: random.Random) -> None:
    subject, verbs = subject_of(node), node.child({"VP"})
    if subject is None or verbs is None:
        return
    inner = verbs
    while not inner.child({"CC"}) and (lower := inner.child({"VP"})):
        inner = lower
    is_main = not _is_subordinate(verbs)
    if is_main or grammar.postpositions:
        for labels, share in ((_ADJUNCTS, grammar.early_adjunct), ({"NP"}, grammar.early_object)):
            if (moved := inner.child(labels)) and chance.random() < share:
                inner.children.remove(moved)
                node.children.insert(node.children.index(subject), moved)
                break
    is_first = not any(each.children for each in node.children[: node.children.index(subject)])
    finite = verbs.child(FINITE)
    if _is_pronoun(subject) and chance.random() < grammar.no_subject:
        node.children.remove(subject)
    elif finite and not verbs.child({"CC"}):
        inverts = grammar.verb_second and is_main and not is_first
        is_short = len(inner.children) < 3 and not inner.child({"S", "SBAR"})
        if inverts or (is_short and chance.random() < grammar.late_subject):
            _invert(node, subject, verbs, finite, after_finite=inverts)


def _invert(clause: Node, subject: Node, verbs: Node, finite: Node, after_finite: bool) -> None:
    """Put the subject after the finite verb, or else after all the verbs."""
    if after_finite:
        verbs.children.remove(finite)
        clause.children.insert(clause.children.index(subject), finite)
        if not any(map(is_verb, verbs.children)):
            at = clause.children.index(verbs)
            clause.children[at : at + 1] = verbs.children
    else:
        clause.children.remove(subject)
        clause.children.insert(clause.children.index(verbs) + 1, subject)


def _add_reflexive(phrase: Node, word: str, before: bool) -> None:
    verb = phrase.child(FINITE)
    if verb and verb.word.lower() not in COPULAS and not phrase.child({"NP", "VP", "S", "SBAR"}):
        phrase.children.insert(
            phrase.children.index(verb) + (not before), Node(0, 0, "PRP", word=word)
        )


def _move_to_front(node: Node, labels: set[str]) -> None:
    moved = [each for each in node.children[1:] if each.label in labels]
    if moved:
        commas = [each for each in node.children if each.label == ","]
        node.children = [*moved[::-1], *(n for n in node.children if n not in moved + commas)]


def _mirrored(nodes: list[Node]) -> list[Node]:
    """Reverse sisters, but leave what stands between quotes or brackets as it is."""
    return nodes if any(each.label in _PAIRED for each in nodes) else nodes[::-1]


def _is_pronoun(node: Node) -> bool:
    return [child.label for child in node.children] == ["PRP"]


def _is_subordinate(node: Node) -> bool:
    return any(above.label == "SBAR" for above in node.ancestors())
