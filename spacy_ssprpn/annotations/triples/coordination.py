"""Splits a coordination into its members, where what is said of it is true of each alone."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

from ...structures.lexicon.places import COUNTRIES, STATES
from ...structures.nodes import Node
from ...structures.trees import Extent
from ..events.words import class_members, is_common_noun, lemma
from ..phrases.syntax import CONJUNCTIONS, Syntax, word_set

# What is said with one of these words holds only of all the members together.
_COLLECTIVE = word_set(
    """between among together combine combined combination merge merger mix mixture blend sum total
    split divide consist comprise compose composed respectively link connect separate compare"""
)
# These are collective too, but only as a subject's verb or complement.
_RECIPROCAL = word_set(
    """form constitute meet share agree disagree equal alike same similar different identical
    related other another jointly partner friend rival couple team apart average account
    outnumber outweigh"""
)
_RECIPROCAL_CLASSES = ("amalgamate-22.2", "marry-36.2", "differ-23.4", "battle-36.4")
# These given names are common nouns too.
_GIVEN_NAMES = word_set(
    """amber angel angelica autumn basil benjamin berry beryl billy bobby brandy brook candy carol
    charity charlotte cherry chuck cliff coral crystal daisy daphne derrick dolly drake erica faith
    felicity flora frances frank georgette gilbert ginger grace grant hazel heather henry holly
    homer hunter james jasmine jasper jenny jimmy kitty lance laurel magdalen marcel marge
    marguerite maria marina maxwell melody mercy molly murphy myrtle nelson olive paddy patience
    patty pearl penny peter poppy prudence robin rosemary sally scarlet sherry sonny tammy teddy
    terry timothy veronica victor viola violet wally willow"""
)
_JOINERS = CONJUNCTIONS | {",", ":"}


def members(syntax: Syntax, phrase: Node, is_negated: bool = False) -> list[Node]:
    """Return the members of a list that is joined by "and" or by commas, or else the phrase.

    Under a negation it is "or" that splits, since "never sold tea or wine" denies each.
    """
    children = phrase.children
    if len(children) < 3 or phrase.label not in ("NP", "ADJP", "PP", "UCP"):
        return [phrase]
    joiners = {syntax.words[each.start] for each in children if each.label in CONJUNCTIONS}
    if not joiners and sum(each.label == "," for each in children[:-1]) < 2:
        return [phrase]
    if not joiners - {"both"} <= ({"or"} if is_negated else {"and", "as"}):
        return [phrase]
    groups = [list(group) for joins, group in groupby(children, _is_joiner) if not joins]
    if len(groups) < 2 or (any(group[1:] for group in groups) and not _are_nouns(groups)):
        return [phrase]
    parts = [
        Node(group[0].start, group[-1].end, "NP", phrase, children=group)
        if group[1:] or group[0].word and phrase.label == "NP"
        else group[0]
        for group in groups
    ]
    if not joiners and not _is_bare_list(syntax, parts):
        return [phrase]
    if _is_pair_of_names(syntax, phrase) and _is_one_name(syntax, phrase):
        return [phrase]
    if phrase.label == "NP" and _lacks_verb(syntax, phrase, parts):
        parts.pop()
    return [member for part in parts for member in members(syntax, part, is_negated)]


def _is_pair_of_names(syntax: Syntax, phrase: Node) -> bool:
    """Tell whether a phrase is two capitalised words that a conjunction joins."""
    words = syntax.cased[phrase.start : min(phrase.end, phrase.start + 4)]
    is_flat = len(words) == 3 and not any(child.children for child in phrase.children)
    return is_flat and words[0].istitle() and words[2].istitle()


def may_be_title(syntax: Syntax, phrase: Node) -> bool:
    """Tell whether a list has the capitals of one title, as "Beauty and the Beast" does."""
    words = syntax.cased[phrase.start : phrase.end]
    return all(word.istitle() or word in ("and", "the", "a", "of") for word in words)


def is_joint(syntax: Syntax, subject: Node, relation: Sequence[int], object_: Extent) -> bool:
    """Tell whether a fact may hold only of a subject's members together.

    That is so of an amount, as in "Acme and Borex paid $5 million", and of "each other".
    """
    words = syntax.words[slice(*object_)]
    if words[-2:] in (["each", "other"], ["one", "another"]):
        return True
    is_amount = not {"CD", "$"}.isdisjoint(syntax.tags[slice(*object_)][:2]) and words[0] != "one"
    is_direct = syntax.tags[relation[-1]] not in ("IN", "TO")
    around = syntax.words[subject.start : object_[1] + 1]
    return is_amount and is_direct and "each" not in around and "both" not in around


def is_collective(syntax: Syntax, words: Iterable[int], is_subject: bool = False) -> bool:
    """Tell whether any of these words says something of a list as a whole."""
    table = _reciprocal() if is_subject else _COLLECTIVE
    return "respectively" in syntax.words or any(
        lemma(syntax.words[at], syntax.tags[at]) in table for at in words
    )


@cache
def _reciprocal() -> frozenset[str]:
    return _COLLECTIVE | _RECIPROCAL | class_members(*_RECIPROCAL_CLASSES)


def _is_joiner(node: Node) -> bool:
    return node.label in _JOINERS


def _are_nouns(groups: list[list[Node]]) -> bool:
    """Tell whether whole nouns are coordinated, as in "new pumps and valves".

    That excludes "pump and valve makers" and "ten pumps and valves".
    """
    tags = {group[-1].label for group in groups}
    is_counted = any(node.label in ("CD", "QP") for node in groups[0])
    return tags in ({"NN"}, {"NNS"}) and not is_counted and not groups[-1][1:]


def _is_bare_list(syntax: Syntax, parts: list[Node]) -> bool:
    """Tell whether commas join a list ("soup, pie, tart"), not an apposition or address."""
    if all(part.label == "NP" and syntax.tags[part.end - 1] in ("NN", "NNS") for part in parts):
        return True
    # The places of an address differ in rank, and those of a list do not.
    names = [syntax.text(part) for part in parts]
    return len(names) > 2 and any(
        all(name in places for name in names) for places in (COUNTRIES, STATES)
    )


def _is_one_name(syntax: Syntax, phrase: Node) -> bool:
    """Tell whether two capitalised words make one name, as in "War and Peace"."""
    first, last = syntax.words[phrase.start], syntax.words[phrase.end - 1]
    if first in COUNTRIES and last in COUNTRIES:
        return False
    is_listed = syntax.text(phrase) in COUNTRIES
    # Many short given names are nouns too, such as "Bob" and "Mark".
    has_noun = any(len(word) > 4 and is_common_noun(word) for word in {first, last} - _GIVEN_NAMES)
    return is_listed or first == last or has_noun


def _lacks_verb(syntax: Syntax, phrase: Node, parts: list[Node]) -> bool:
    """Tell whether the last member is a clause without its verb: "and her brother medicine"."""
    first, last = parts[0], parts[-1]
    labels = [child.label for child in last.children]
    is_subject = phrase.parent is not None and phrase.parent.label == "S"
    if len(parts) > 2 or len(labels) < 2 or is_subject:
        return False
    if labels == ["NP", "NP"]:
        tag = syntax.tags[last.children[0].end - 1]
        is_named = tag == "NN" and syntax.cased[last.end - 1].istitle()  # "and his sister Mary"
        return tag != "POS" and not is_named
    if labels == ["NP", "PP"]:  # "to Rome, and Bob to Paris"
        is_repeated = syntax.words[last.children[1].start] == syntax.words[phrase.start - 1]
        return is_repeated and not first.child(("PP",)) and syntax.words[phrase.start - 1] != "of"
    is_name = labels[0] in ("NNP", "PRP") and labels[-1] != "NNP" and "HYPH" not in labels
    has_comma = syntax.tags[first.end] == "," and labels[0] == "PRP$" and len(labels) > 2
    return (is_name and syntax.tags[first.start] != "NNP" and len(labels) == 2) or has_comma
