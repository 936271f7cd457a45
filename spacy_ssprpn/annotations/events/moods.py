"""These rules recognise questions and imperatives."""

from ...structures.nodes import Node
from ..phrases.syntax import Syntax, word_set
from .predication import Predication

_INVERTING = word_set("no nor neither never not only nowhere rarely seldom")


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
    """Tell whether a main clause is an imperative."""
    verb = predication.first_verb
    is_bare = verb.label in ("VB", "TO") or (verb.word == "do" and verb is not predication.word)
    return is_bare and predication.subject is None
