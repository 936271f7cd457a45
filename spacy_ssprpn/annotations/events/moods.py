"""These rules recognise questions, orders, and the fields of a form that are answered with no."""

from ...structures.nodes import Node
from ..phrases.syntax import PUNCTUATION, Syntax, word_set
from .predication import Predication

_INVERTING = word_set("no nor neither never not only nowhere rarely seldom")
_NEGATIVE_ANSWERS = word_set("no none nil never negative false absent denied n/a unknown not")


def is_question(syntax: Syntax, node: Node, predication: Predication) -> bool:
    """Tell whether a clause is a direct question, and the predicate is part of what it asks."""
    if node.label in ("SQ", "SBARQ"):
        # A negative word inverts a statement too: "in no event shall we pay".
        around = syntax.words[max(node.start - 4, 0) : node.start + 2]
        return "?" in syntax.words[node.end - 1 :] or _INVERTING.isdisjoint(around)
    if not syntax.words[node.end - 1].startswith("?") or node.parent is not syntax.root:
        return False
    # In "It broke, so what now?", the first clause is a statement.
    is_statement = predication.subject and predication.top.label == "S"
    return not (is_statement and any(each.children for each in predication.top.after()))


def asks_for_reason(syntax: Syntax, node: Node, predication: Predication) -> bool:
    """Tell whether a question takes its event for granted, as "Why did she leave?" does."""
    is_past = predication.first_verb.label == "VBD"
    return is_past and node.label == "SQ" and syntax.words[node.start - 1] in ("why", "how")


def is_imperative(predication: Predication) -> bool:
    """Tell whether a main clause is an order."""
    verb = predication.first_verb
    is_bare = verb.label in ("VB", "TO") or (verb.word == "do" and verb is not predication.word)
    return is_bare and predication.subject is None


def words_answered_no(syntax: Syntax) -> set[int]:
    """Return the positions of each form's field that has a negative answer, as in "Fever: No"."""
    found: set[int] = set()
    start, tags = 0, (*syntax.tags, ".", ".", ".")
    for at, word in enumerate(syntax.words[:-1] if ":" in tags else ()):
        if word == ":":
            answer = syntax.words[at + 1]
            # "Not seen" and "None found" have a second word, and "No one came" is no answer.
            ends = tags[at + 2 : at + 3 + (answer in ("not", "none"))]
            is_short = tags[at + 1] == "UH" or not PUNCTUATION.isdisjoint(ends)
            if answer in _NEGATIVE_ANSWERS and is_short:
                found.update(range(start, at))
            start = at
    return found


def words_listed_in_a_rule(syntax: Syntax) -> range:
    """Return the positions of numbered cases after a modal: "We may act if: (i) …; (ii) …".

    The tree of such a long sentence often makes a later case a main clause.
    """
    tags = syntax.tags
    first = tags.index("LS", 1) if "LS" in tags[1:] else 0
    is_rule = "MD" in tags[:first] or "if" in syntax.words[:first]
    return range(first, len(tags) if is_rule else first)
