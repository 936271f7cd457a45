"""These rules decide `negated`: whether a negative word applies to a predicate."""

from ...structures.nodes import Node
from ..phrases.heads import COPULAS
from ..phrases.syntax import CONJUNCTIONS, FINITE, NOMINALS, Syntax, word_set
from .predication import DO, HAVE, NOT, Predication

_NEGATORS = NOT | word_set("cannot no_longer neither nor nowhere instead_of rather_than")
_NOBODY = word_set("nobody none nothing neither noone nowhere")
_PRIVATIVES = word_set("without instead_of rather_than")
# A sentence without any of these negates nothing.
NEGATIVE_WORDS = NOT | _NOBODY | word_set("no nor cannot without instead rather")
# Before these, "not" negates no event: "not only", "not until 1990 did".
_AFTER_HARMLESS_NOT = word_set("only just merely simply least until till since before")
# These phrases negate no event either: "no fewer than ten", "no doubt", "no. 5", "nothing but".
_AFTER_HARMLESS_NO = word_set("more less fewer later earlier sooner doubt wonder matter . but")
_EXCEPTIONS = word_set("but except save other_than less_than short_of else_but")
# "in no event" negates its clause, and "at no cost" does not.
_OCCASIONS = word_set("event case circumstance circumstances way point means account condition")
_OCCASIONS |= word_set("conditions instance respect stage sense occasion time")
_TAKING_NOT = COPULAS | HAVE | DO


def is_negated(syntax: Syntax, predication: Predication) -> bool:
    """Tell whether the predicate's clause, or a noun's own phrase, negates it."""
    if not predication.is_clausal:
        return _is_negated_nominal(syntax, predication.word)
    if any(auxiliary.word == "cannot" for auxiliary in predication.auxiliaries):
        return True
    for node in predication.dependents:
        if _negates(syntax, node, predication.word) and _reaches(syntax, node, predication):
            return True
    # "none of whom were paid"
    for node in predication.top.before()[:1]:
        if node.label == "WHNP" and node.end - node.start > 1 and is_negative_phrase(syntax, node):
            return True
    # "nor did he sign"
    left = predication.top.start - 1
    return (left >= 0 and syntax.words[left] == "nor") or _is_privative(syntax, predication.top)


def is_negative_phrase(syntax: Syntax, phrase: Node) -> bool:
    """Tell whether a phrase is like "no party", "nobody", "neither side" or "not one juror"."""
    first, *rest = syntax.words[phrase.start : min(phrase.end, phrase.start + 4)]
    if first not in NEGATIVE_WORDS:
        return False
    second, third, fourth = (*rest, "", "", "")[:3]
    if second in _AFTER_HARMLESS_NO and (second != "doubt" or _is_object(phrase)):
        return second == "doubt" or (second == "more" and third != "than")
    if not _EXCEPTIONS.isdisjoint((second, third, f"{second} {third}", f"{third} {fourth}")):
        return False
    if first == "not":
        return second not in _AFTER_HARMLESS_NOT
    return first in _NOBODY or (first == "no" and syntax.tags[phrase.start] != "NN")


def _is_object(phrase: Node) -> bool:
    sister = phrase.before()[:1]
    return bool(sister) and sister[0].word in HAVE | COPULAS


def _negates(syntax: Syntax, node: Node, predicate: Node) -> bool:
    """Tell whether a dependent of the predicate is a negative word or phrase."""
    if node.label == "PP":
        words = syntax.words[node.start : min(node.end, node.start + 3)]
        occasion = words[1:2] == ["no"] and words[-1] in _OCCASIONS
        return occasion and words != ["in", "no", "time"]
    first = syntax.words[node.start]
    if first not in NEGATIVE_WORDS:
        return False
    if node.label in NOMINALS:
        return is_negative_phrase(syntax, node)
    if not node.word and node.label not in ("ADVP", "CONJP"):
        return False
    following = "".join(syntax.words[node.start + 1 : node.start + 2])
    if following in _AFTER_HARMLESS_NOT and first != "never":
        return False
    # After a main verb, "not" belongs to the phrase that follows: "chose not to go".
    if node.start > predicate.start and first in ("not", "nor", "neither"):
        return first == "not" and predicate.word in _TAKING_NOT
    return first in _NEGATORS or f"{first} {following}" in _NEGATORS


def _reaches(syntax: Syntax, negator: Node, predication: Predication) -> bool:
    """Tell whether a negative dependent applies to this predicate and not to something else."""
    subject, verb = predication.subject, predication.first_verb
    if subject and negator.end <= subject.start < verb.start:
        # Negation before the subject inverts the clause, and "Not long ago, it paid" does not.
        return negator.label == "PP" or negator.word in ("neither", "nor")
    if negator.label in NOMINALS:
        return True
    # "Never married and died" and "did not sign but left" negate only their first verb.
    for node in (predication.word, *predication.word.ancestors()):
        for sister in node.before():
            if sister.start < negator.end:
                return True
            if sister.word == "but" or (sister.word == "and" and sister.start < verb.start):
                return sister.word == "and" and verb.label not in FINITE
    return True


def _is_privative(syntax: Syntax, phrase: Node) -> bool:
    """Tell whether the phrase, or a list that it is in, follows "without" or "instead of"."""
    while phrase.parent and phrase.parent.label == phrase.label:
        if phrase.start != phrase.parent.start and not phrase.parent.child(CONJUNCTIONS):
            break
        phrase = phrase.parent
    before = syntax.words[max(phrase.start - 2, 0) : phrase.start]
    return bool(before) and (before[-1] in _PRIVATIVES or " ".join(before) in _PRIVATIVES)


def _is_negated_nominal(syntax: Syntax, word: Node) -> bool:
    phrase = word.parent
    if phrase is None:
        return False
    if word.start and syntax.words[word.start - 1] in ("not", "never"):
        return True
    following = word.after()[:1]
    if not word.label.startswith("NN") or (following and following[0].label.startswith("NN")):
        return False
    return is_negative_phrase(syntax, phrase) or _is_privative(syntax, phrase)
