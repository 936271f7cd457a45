"""Finds words that a text's layout leaves unasserted: fields answered "No", and listed cases."""

from collections.abc import Sequence

from ..phrases.syntax import Syntax, word_set
from .attitudes import Attitude, attitude

_NEGATIVE_ANSWERS = word_set(
    "no n none nil never negative false absent denied n/a unknown not pending"
)
_BEFORE_ANSWER = word_set(": - – — -- = ( [")
_PARTITIVES = word_set("any_of each_of either_of one_of")
_PRESENT = frozenset({"VBZ", "VBP"})


def words_answered_no(syntax: Syntax, following: Sequence[str] = ()) -> set[int]:
    """Return the positions of each form's field that has a negative answer, as in "Fever: No".

    `following` is the next sentence, which holds the answer if this one ends in a colon.
    """
    found: set[int] = set()
    if _BEFORE_ANSWER.isdisjoint(syntax.words):
        return found
    start, words = 0, [*syntax.words, *map(str.lower, following[:4]), ".", ".", "."]
    for at, mark in enumerate(syntax.words):
        if mark in _BEFORE_ANSWER and words[at + 1] in _NEGATIVE_ANSWERS:
            # "Not seen" and "None found" have a second word, and "No one came" is no answer.
            is_longer = mark == ":" and words[at + 1] in ("not", "none")
            is_short = not all(word[0].isalnum() for word in words[at + 2 : at + 3 + is_longer])
            is_answer = is_short or syntax.tags[at + 1 : at + 2] == ("UH",)
            # After a dash or bracket, only a sentence without a determiner reads as a field.
            is_field = mark == ":" or {"DT", "PRP", "PRP$"}.isdisjoint(syntax.tags[start:at])
            if is_answer and is_field and not _is_speech(syntax, start, at):
                found.update(range(start, at))
        if mark == ":" and words[at + 1] not in _BEFORE_ANSWER:
            start = at
    return found


def words_listed_in_a_rule(syntax: Syntax) -> range:
    """Return the positions of a regulation's listed cases: "We may act if: (i) …; (ii) …".

    The tree of such a long sentence often makes a later case a main clause.
    """
    words, tags = syntax.words, syntax.tags
    if ":" in words and _opens_cases(syntax, colon := words.index(":")):
        return range(colon, len(tags))
    first = tags.index("LS", 1) if "LS" in tags[1:] else 0
    is_rule = "MD" in tags[:first] or "if" in words[:first]
    return range(first, len(tags) if is_rule else first)


def _is_speech(syntax: Syntax, start: int, end: int) -> bool:
    """Tell whether words report speech ("The minister said: No"), unlike "Fault reported: No"."""
    reports = any(attitude(word) is Attitude.REPORTS for word in syntax.leaves[start:end])
    return reports and not {"DT", "PRP", "PRP$", "NNP"}.isdisjoint(syntax.tags[start:end])


def _opens_cases(syntax: Syntax, colon: int) -> bool:
    """Tell whether a present-tense introduction ends in "when" or has "any of the following"."""
    words, tags = syntax.words[:colon], syntax.tags[:colon]
    if _PRESENT.isdisjoint(tags):
        return False
    return tags[-1] == "WRB" or any(
        " ".join(words[at : at + 2]) in _PARTITIVES
        and not {"following", "these"}.isdisjoint(words[at + 2 : at + 4])
        for at in range(colon)
    )
