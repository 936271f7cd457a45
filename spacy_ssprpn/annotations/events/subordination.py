"""Finds the stance (the doubts that it happened) of a subordinate clause's event."""

from ...structures.nodes import Node
from ..phrases.heads import COPULAS, head_of
from ..phrases.syntax import CLAUSES, FINITE, NOMINALS, VERBS, Syntax, word_set
from .attitudes import Attitude, attitude, suspends
from .conditions import asks, follows_condition, is_condition
from .doubts import GENERIC, LIKELY, OPEN, UNLIKELY, Stance
from .governors import governor_of, verb_above
from .noun_phrases import relative_stance
from .predication import Predication
from .stance import Stances

# What opens a subordinate clause.
_HYPOTHESES = word_set("if unless whether lest as_if as_though in_order for")
_GENERAL = word_set("when whenever until till once where wherever")
_TIMES = _GENERAL | word_set("before after as_soon with")
_BACKGROUND = word_set("because although though while whilst whereas since as even_though now_that")
_WH = frozenset({"WHNP", "WHADVP", "WHPP", "WHADJP"})
# Prepositions whose gerund happens if the main event does.
_ACCOMPANYING = word_set(
    "after by since despite while upon on before besides through when without instead rather with"
)


def attached_stance(stances: Stances, predication: Predication, node: Node, parent: Node) -> Stance:
    """Return the stance of a clause that is part of a larger phrase."""
    if parent.label == "SBARQ":
        return Stance(OPEN)
    if parent.label == "SBAR":
        return _subordinate(stances, predication, parent)
    if parent.label == "PP":
        return _after_preposition(stances, predication, parent)
    form = predication.first_verb.label
    if form in FINITE and (noun := _announcing_noun(stances.syntax, node)):
        return stances.under(noun)
    governor = governor_of(stances.syntax, parent)
    if governor is None or governor is predication.word:
        return Stance(UNLIKELY if form in ("TO", "VB") else LIKELY)
    if form == "TO":
        if parent.label in CLAUSES or _is_purpose(stances, node, governor):
            return stances.alongside(governor).plus(UNLIKELY)
        return stances.under(governor, True)
    if parent.label in NOMINALS:
        return relative_stance(stances, parent, predication)
    if _is_complement(stances, node, governor):
        # A quotation may have a verb that the tables lack.
        is_quoted = form in FINITE and predication.subject and attitude(governor) is None
        return stances.reported(governor) if is_quoted else stances.under(governor)
    if form in FINITE and predication.subject and attitude(governor) is None:
        is_listed = stances.syntax.words[node.start - 1] == ":"
        return stances.alongside(governor) if is_listed else Stance()
    is_adjunct = form in ("VBG", "VBN") and stances.syntax.words[node.start - 1] != ":"
    return stances.alongside(governor) if is_adjunct else stances.under(governor)


def _subordinate(stances: Stances, predication: Predication, clause: Node) -> Stance:
    """Return the stance of a clause from the word that opens it."""
    syntax = stances.syntax
    words = syntax.words[clause.start], " ".join(syntax.words[clause.start : clause.start + 2])
    is_infinitive = predication.first_verb.label == "TO"
    has_wh = clause.child(_WH) is not None
    while clause.parent and clause.parent.label == "SBAR" and not is_condition(syntax, clause):
        clause = clause.parent
    is_supposed = is_condition(syntax, clause) or follows_condition(syntax, clause)
    if is_supposed or not _HYPOTHESES.isdisjoint(words):
        return Stance(OPEN)
    parent = clause.parent or clause
    governor = governor_of(
        stances.syntax, parent.parent or parent if parent.label == "PP" else parent
    )
    governor = governor or verb_above(stances, parent)
    if governor is None or governor is predication.word:
        return Stance(OPEN) if is_infinitive else Stance(LIKELY)
    if words[0] == "so":
        return Stance(OPEN) if predication.modal or is_infinitive else stances.alongside(governor)
    if parent.label in NOMINALS or (parent.label == "ADVP" and not clause.child(("IN",))):
        is_content = words[0] == "that" and predication.subject is not None
        if is_content and has_wh:
            # The tree may take it for a relative clause, although nothing is missing from it.
            has_object = any(each.label == "NP" for each in predication.word.after()[:1])
            is_content = has_object and syntax.tags[clause.end - 1] not in ("IN", "TO")
        if not (is_content or is_infinitive):
            return relative_stance(stances, parent, predication)
        if not is_infinitive and attitude(governor) is None:
            return Stance(OPEN)  # "the story that", "the theory that"
    elif not _TIMES.isdisjoint(words):
        if words[0] == "before" and predication.modal:
            return Stance(OPEN)
        if predication.first_verb.label == "VBD" and not predication.modal:
            return stances.granted(governor, LIKELY)
        # In the present, "when you pay" is a condition.
        is_general = words[0] in _GENERAL and predication.first_verb.label in ("VBP", "VBZ")
        return stances.alongside(governor).plus(UNLIKELY if is_general else 0)
    elif not _BACKGROUND.isdisjoint(words):
        if predication.first_verb.label in FINITE:
            stance = stances.granted(governor, 0)
            # "As Ann said" makes the rest her claim, and is no part of that claim.
            return Stance() if stance.source and stance.source[0] in clause.positions else stance
        return stances.granted(governor, LIKELY)._replace(governor=governor)
    elif has_wh:
        is_open = is_infinitive or asks(governor) or words[0].endswith("ever")
        return stances.granted(governor, UNLIKELY if is_open else LIKELY)
    return stances.under(_behind_copula(stances, governor), is_infinitive)


def _after_preposition(stances: Stances, predication: Predication, phrase: Node) -> Stance:
    """Return the stance of a gerund from its preposition."""
    preposition = stances.syntax.words[phrase.start]
    while phrase.parent and phrase.parent.label == "PP":
        phrase = phrase.parent
    governor = governor_of(stances.syntax, phrase.parent or phrase)
    if governor is None or governor is predication.word or preposition == "from":
        return Stance(UNLIKELY)
    if (
        preposition in ("after", "despite", "since")
        and not stances.alongside(governor).doubts & OPEN
    ):
        return Stance(LIKELY, governor=governor)
    # "fined for speeding", but not "a tool for cutting"
    is_cause = preposition == "for" and governor.label in ("VBD", "VBN") and not suspends(governor)
    if (governor.word, preposition) == ("charged", "with"):
        return Stance(OPEN)
    if preposition == "by" and governor.label == "VBP":
        return Stance(GENERIC)  # "By using the site, you accept these terms."
    if governor.label in VERBS and (is_cause or preposition in _ACCOMPANYING):
        return stances.alongside(governor)
    return stances.under(governor)


def _announcing_noun(syntax: Syntax, clause: Node) -> Node | None:
    """Return a noun that makes the clause after its colon a claim or a plan: "three rumours:"."""
    if clause.start < 2 or syntax.words[clause.start - 1] != ":":
        return None
    noun = syntax.leaves[clause.start - 2]
    is_unsure = attitude(noun) in (Attitude.REPORTS, Attitude.SUSPENDS)
    return noun if noun.label in ("NN", "NNS") and is_unsure else None


def _is_complement(stances: Stances, clause: Node, governor: Node) -> bool:
    frame = stances.frames.get(governor.start)
    if frame is None:
        return clause.start == governor.end
    cores = (argument for argument in frame.arguments if "ARGM" not in argument.label)
    return any(core.start <= clause.start < core.end for core in cores)


def _is_purpose(stances: Stances, clause: Node, governor: Node) -> bool:
    frame = stances.frames.get(governor.start)
    purposes = [a for a in frame.arguments if a.label == "ARGM-PRP"] if frame else []
    return any(each.start <= clause.start < each.end for each in purposes)


def _behind_copula(stances: Stances, governor: Node) -> Node:
    """Return the adjective of "it is likely that", or the noun of "the fear is that"."""
    if governor.word not in COPULAS or governor.parent is None:
        return governor
    complement = governor.parent.child(("ADJP", "NP"))
    phrase = complement or stances.predications[governor].subject
    word = stances.syntax.leaves[head_of(stances.syntax, phrase or governor)]
    return word if complement or attitude(word) else governor
