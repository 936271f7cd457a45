"""Finds the stance (the doubts that it happened) of a noun's event and of a relative clause."""

from ...structures.nodes import Node
from ..phrases.heads import head_of
from ..phrases.syntax import DEFINITE
from .attitudes import suspends, undoes_subject
from .doubts import CONDITIONAL, GENERIC, LIKELY, OPEN, UNLIKELY, Stance
from .governors import verb_above
from .negation import is_negative_phrase
from .predication import Predication
from .stance import Stances

_DEFINITE = DEFINITE | {"those", "such"}
_DEFINING = ("means", "refers")


def noun_stance(stances: Stances, word: Node) -> Stance:
    """Return a noun's stance: it is presupposed if definite, and else as real as its clause."""
    earlier = [stances.syntax.leaves[sister.end - 1] for sister in word.before()]
    if any(each.word == "any" or suspends(each) for each in earlier):
        return Stance(OPEN)
    syntax, at = stances.syntax, word.start
    if word.label in ("VB", "VBG") and "HYPH" in syntax.tags[max(at - 1, 0) : at + 2]:
        return Stance(OPEN)  # "a bomb-making guide" and "a take-home test"
    if at and syntax.cased[at].istitle() and syntax.tags[at - 1] not in ("``", "LS", ":"):
        return Stance(OPEN)  # part of a name, as in "the Licensed Software"
    governor = verb_above(stances, word)
    is_definite = any(each.word in _DEFINITE or each.label == "POS" for each in earlier)
    if governor is None:
        return Stance(LIKELY if is_definite else UNLIKELY)
    if suspends(governor) and (governor.start < word.start or governor.label == "VBN"):
        return Stance(OPEN)
    subject = stances.predications[governor].subject
    if (
        subject
        and head_of(syntax, subject) == at
        and undoes_subject(governor, stances.is_negated(governor))
    ):
        return Stance(OPEN)
    if is_definite or word.label == "VBN":
        return Stance(GENERIC) if _is_unreal(stances, governor) else Stance(LIKELY)
    if governor.word in _DEFINING:
        return Stance(OPEN)
    if stances.is_negated(governor) and not stances.is_negated(word):
        return Stance(OPEN)
    return stances.alongside(governor)


def relative_stance(stances: Stances, phrase: Node, predication: Predication) -> Stance:
    """Return the stance of a clause that describes a noun.

    It is taken for granted, unless it only says which things a rule or a wish is about.
    """
    syntax, first = stances.syntax, stances.syntax.words[phrase.start]
    is_aside = syntax.tags[phrase.children[0].end] == "," if phrase.children[1:] else False
    is_definite = first in _DEFINITE or syntax.tags[phrase.start] in ("NNP", "NNPS")
    if is_aside or (is_definite and predication.first_verb.label == "VBD"):
        return Stance(LIKELY)
    if first.startswith("any") or is_negative_phrase(syntax, phrase):
        return Stance(OPEN)
    verb = verb_above(stances, phrase)
    if verb is None:
        return Stance(LIKELY)
    if _is_unreal(stances, verb):
        is_general = predication.first_verb.label in ("VBZ", "VBP") and not is_definite
        return Stance(OPEN) if is_general and not predication.auxiliaries else Stance(GENERIC)
    if is_definite:
        return Stance(LIKELY)
    return stances.granted(verb, UNLIKELY if stances.is_negated(verb) else LIKELY)


def _is_unreal(stances: Stances, verb: Node) -> bool:
    """Tell whether a verb states a rule, a wish or a definition, and not what happens."""
    doubts = stances.alongside(verb).doubts
    return bool(doubts & (OPEN | CONDITIONAL | GENERIC)) or verb.word in _DEFINING
