"""Rewrites a reordered sentence with another language's case markers, endings and script."""

import random
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import takewhile

from spacy_ssprpn.structures.nodes import Node

from .drafts import COPULAS, Draft, is_verb
from .grammars import Grammar
from .reordering import subject_of

_CONTENT_TAGS = ("NN", "VB", "JJ", "RB")
_NEGATIONS = {"not", "n't", "never"}
# Verb-final languages mostly join a noun to its modifier as "of" does.
_GENITIVE_SHARE = 0.7
_KOREAN_VERB_FORMS = {"핬": "했", "하요": "해요", "하서": "해서"}


def reword(
    draft: Draft, grammar: Grammar, similar: Mapping[str, Sequence[str]], chance: random.Random
) -> None:
    """Replace the draft's words. `similar` offers content words in the grammar's script."""
    if not grammar.forms:
        return _mix_languages(draft, grammar.replaced, similar, chance)
    for leaf in draft.tree.leaves if grammar.postpositions else ():
        above = [node.label for node in leaf.ancestors()][:2]
        if leaf.label == "IN" and above == ["PP", "NP"] and chance.random() < _GENITIVE_SHARE:
            leaf.word = "of"
    marks = {node: _mark(node, draft) for node in draft.root.walk() if node.word or node.children}
    for node in marks:
        if node.word:
            _replace(node, grammar, similar, chance)
    for node, mark in marks.items():
        forms = grammar.forms.get(mark)
        if forms and (node.word or node.children):
            _append(node, chance.choice(forms))
    _join_suffixes(draft, grammar)


def _mix_languages(
    draft: Draft, share: float, similar: Mapping[str, Sequence[str]], chance: random.Random
) -> None:
    """Replace a share of the content words by words of any language, and leave names alone."""
    for leaf in draft.tree.leaves:
        is_content = leaf.label.startswith(_CONTENT_TAGS) and len(leaf.word) > 3
        if (
            is_content
            and leaf.word in similar
            and not _is_auxiliary(leaf)
            and chance.random() < share
        ):
            leaf.word = chance.choice(similar[leaf.word])


def _is_auxiliary(leaf: Node) -> bool:
    is_before_verb = leaf.parent is not None and leaf.parent.child({"VP"}) is not None
    return is_verb(leaf) and leaf.label != "MD" and is_before_verb


def _mark(node: Node, draft: Draft) -> str:
    """Name the marker or ending that follows a node, if any."""
    parent = node.parent
    if parent is None:
        return ""
    if node.label == "NP" and node is subject_of(parent):
        return "SUBJECT" if parent.parent is draft.root else "INNER_SUBJECT"
    if node.label == "NP" and parent.label == "VP" and "TMP" not in draft.functions.get(node, ()):
        verb = next(filter(is_verb, parent.children), None)
        if verb and verb.word.lower() not in COPULAS:
            return "RECIPIENT" if any(n.label == "NP" for n in node.after()) else "OBJECT"
    if node.label.startswith("VB") and node.word.lower() not in COPULAS:
        return "" if parent.child({"VP"}) else _ending(node, parent)
    if node.label == "PP" and parent.label == "NP":
        return "" if node.children[-1].word.lower() == "of" else "MODIFIER"
    if node.label in ("SBAR", "VP") and parent.label == "NP":
        return "RELATIVE_END"
    if node.label in ("S", "SBAR") and parent.label == "VP":
        is_marked = any(child.word for child in node.children) or node.children[0].label == "VP"
        return "" if is_marked else "COMPLEMENT"
    if node.label == "JJ" and parent.label == "NP":
        return "ADJECTIVE"
    return "ADVERB" if node.label == "RB" and node.word.endswith("ly") else ""


def _ending(verb: Node, phrase: Node) -> str:
    above = phrase.parent
    auxiliary = next(filter(is_verb, above.children), None) if above else None
    outer = next((n for n in phrase.ancestors() if n.label not in ("VP", "S", "SBAR")), None)
    is_relative = outer is not None and outer.label == "NP"
    if verb.label == "VBN" and not (auxiliary and auxiliary.word.lower().startswith(("ha", "'v"))):
        return "PASSIVE_RELATIVE" if is_relative else "PASSIVE"
    if above and any(child.word.lower() in _NEGATIONS for child in above.children):
        return "NEGATED"
    if auxiliary and auxiliary.label == "MD":
        return "BEFORE_MODAL"
    if is_relative:
        return "RELATIVE"
    if auxiliary and auxiliary.label == "TO":
        return "INFINITIVE"
    clause = takewhile(lambda node: node.label in ("VP", "S"), (phrase, *phrase.ancestors()))
    is_conjunct = any(sister.label == "CC" for node in clause for sister in node.after())
    if is_conjunct or (verb.label == "VBG" and not auxiliary):
        return "LINKING"
    return "PAST" if verb.label in ("VBD", "VBN") else "PRESENT"


def _replace(
    leaf: Node, grammar: Grammar, similar: Mapping[str, Sequence[str]], chance: random.Random
) -> None:
    word = leaf.label if leaf.label in ("``", "''") else leaf.word.lower().replace("’", "'")
    word = {"ca": "can", "wo": "will"}.get(word, word)
    parent = leaf.parent
    assert parent is not None
    joins_clauses = word == "and" and parent.label in ("VP", "S") and "LINKING" in grammar.forms
    if _is_auxiliary(leaf) or leaf.label == "RP" or joins_clauses:
        leaf.word = ""  # an ending or the verb itself says what such a word does
    elif forms := grammar.forms.get("is" if word == "'s" and is_verb(leaf) else word):
        leaf.word = _written(chance.choice(forms))
    elif leaf.label == "IN":
        leaf.word = _written(chance.choice(grammar.forms["PREPOSITION"]))
    elif word in similar and chance.random() < grammar.replaced:
        leaf.word = chance.choice(similar[word])


def _written(form: str) -> str:
    return "" if form == "0" else form


def _append(node: Node, form: str) -> None:
    """Write a marker after a word or a phrase. A noun phrase with a separate one becomes a PP."""
    if not _written(form):
        return
    if node.word and form.startswith("-"):
        # Korean makes a verb of a longer stem with 하, or with the 되 of its passive endings.
        is_noun = is_verb(node) and len(node.word) > 1 and re.match("-(?![되됐된])[가-힣]", form)
        node.word = with_suffix(node.word + "하" * bool(is_noun), form[1:])
        return
    if node.word:
        node.word += f"+{form}"
        return
    if node.label == "NP" and not form.startswith("-"):
        node.label, node.children = "PP", [Node(0, 0, "NP", children=node.children)]
    node.children = [*node.children, Node(0, 0, "IN", word=form)]


def with_suffix(stem: str, form: str) -> str:
    """Join a suffix to a stem, in the form that suits the stem's last sound."""
    suffix, plus, later_words = form.partition("+")
    after_consonant, _, after_vowel = suffix.partition("/")
    is_open = len(unicodedata.normalize("NFD", stem[-1])) == 2
    joined = stem + (after_vowel if is_open and after_vowel else after_consonant)
    # Composition puts a suffix's first consonant into the stem's last syllable.
    word = unicodedata.normalize("NFC", joined)
    for regular, contracted in _KOREAN_VERB_FORMS.items():
        word = word.replace(regular, contracted)
    return word + plus + later_words


def _join_suffixes(draft: Draft, grammar: Grammar) -> None:
    """Join each suffix to the word before it, and give each part of a form a leaf of its own."""
    holders = {child: node for node in draft.root.walk() for child in node.children}
    previous = None
    for leaf in [node for node in draft.root.walk() if node.word]:
        if leaf.word.isascii():
            previous = leaf
            continue
        first, *others = leaf.word.split("+")
        if grammar.light_verbs and leaf.label.startswith("VB") and others:
            noun = Node(0, 0, "NN", word=first)
            holders[leaf].children.insert(holders[leaf].children.index(leaf), noun)
            draft.particles[leaf].append(noun)
            first, *others = others
        if first.startswith("-") and previous:
            previous.word, leaf.word = with_suffix(previous.word, first[1:]), ""
        else:
            previous, leaf.word = leaf, first.removeprefix("-")
        added = [Node(0, 0, "RP" if is_verb(leaf) else "IN", word=word) for word in others if word]
        sisters = holders[leaf].children
        at = sisters.index(leaf) + 1
        sisters[at:at] = added
        previous = added[-1] if added else previous
