"""These rules find a predicate's auxiliaries, subject, voice and modal in its own clause."""

from dataclasses import dataclass, field
from functools import cached_property

from ...structures.nodes import Node
from ..phrases.heads import COPULAS
from ..phrases.syntax import CLAUSES, CONJUNCTIONS, VERBS, Syntax, word_set

HAVE = word_set("have has had having 've")
DO = word_set("do does did")
NOT = word_set("not n't nt never")
OR = word_set("or and/or")
_GET = word_set("get gets got gotten getting")
_PERIPHRASES = {"going": "going to", "used": "used to", "ought": "ought"}
_TRUE_AUXILIARIES = COPULAS | HAVE | DO | _GET | {"'d"}
_AUXILIARIES = _TRUE_AUXILIARIES | {"need", *_PERIPHRASES}
_LINKING = COPULAS | word_set("become becomes became becoming remain remains remained")
_SERVING = _AUXILIARIES | _LINKING | {"cannot"}
_FULL_MODALS = {"ca": "can", "wo": "will", "sha": "shall", "'ll": "will", "'d": "would"}
_FULL_MODALS |= {"ll": "will", "d": "would", "cannot": "can"}
# The tags before a verb that takes up an interrupted "shall not".
_BREAKS = frozenset({",", ":", ".", "-RRB-", "CC", "NFP", "LS"})


@dataclass(slots=True)
class Predication:
    """Holds a predicate with the subject, auxiliaries, modal and dependents of its clause.

    `top` is the highest node that the predicate heads, which is its clause where it has one.
    """

    word: Node
    top: Node
    subject: Node | None = None
    # Nearest first. Those of a noun or adjective begin with its copula.
    auxiliaries: list[Node] = field(default_factory=list)
    # The other daughters of the nodes from the word to `top`, without other conjuncts.
    dependents: list[Node] = field(default_factory=list)
    # Such as "have to"
    periphrasis: str | None = None
    modal: str | None = None
    # Whether "or" joins it to another verb.
    is_alternative: bool = False
    # Whether it describes a noun, although the tree makes it a second main verb.
    is_participle: bool = False

    @property
    def first_verb(self) -> Node:
        """Return the first auxiliary or else the predicate, which bears any tense."""
        return self.auxiliaries[-1] if self.auxiliaries else self.word

    @property
    def is_clausal(self) -> bool:
        """Tell whether the predicate heads a clause, unlike one inside a noun phrase."""
        return self.top is not self.word


class Predications(dict[Node, Predication]):
    """Maps each word of a sentence to its `Predication`, which is built on first look-up."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax

    def __missing__(self, word: Node) -> Predication:
        found = self[word] = Predication(word, word)
        if word.label in VERBS or _climb_to_copula(found):
            _climb(found)
        if word.label == "VB" and self._syntax.tags[word.start - 1] in _BREAKS:
            self._resume(found)
        elif word.label == "VBZ":
            found.auxiliaries = []  # they are an earlier conjunct's: "must pay and loses"
        found.modal = found.periphrasis
        for auxiliary in reversed(found.auxiliaries):
            if auxiliary.label == "MD" or auxiliary.word in ("need", "cannot"):
                found.modal = _FULL_MODALS.get(auxiliary.word, auxiliary.word)
        return found

    def _resume(self, found: Predication) -> None:
        """Give a bare verb the subject and modal of an interrupted group like "shall not:"."""
        word = found.word
        host = next((each for each in self._broken_off if each.start < word.start), None)
        if host is None or any(each.label != "TO" for each in found.auxiliaries):
            return
        if found.subject and found.subject.start > host.start and not found.auxiliaries:
            return
        found.dependents = [each for each in found.dependents if each.start >= word.start]
        found.auxiliaries = []
        _sort_sisters(found, [each for each in host.children[::-1] if each.label != "VP"])
        found.top = host
        _climb(found)

    @cached_property
    def _broken_off(self) -> list[Node]:
        """Return the VPs whose modal lacks its verb and is followed by a colon or an insertion."""
        words, found = self._syntax.words, []
        for modal in self._syntax.leaves[:-2]:
            if modal.label == "MD" and modal.parent and modal.parent.label == "VP":
                end = modal.end + (words[modal.end] in NOT)
                if words[end] == ":" or (words[end] in (",", "(") and modal.parent.end == end):
                    found.append(modal.parent)
        return found


def is_auxiliary(word: Node) -> bool:
    """Tell whether the tree shows a verb to be an auxiliary, whatever its frame says."""
    if word.word not in _AUXILIARIES:
        return word.label == "MD"
    inverted = word.parent is not None and word.parent.label != "VP"
    for sister in word.after():
        if sister.label == "VP":
            return True
        if sister.label == "S":
            return _periphrasis(sister) is not None
        if (
            sister.label in CONJUNCTIONS
            or sister.label == "ADJP"
            or (sister.label == "NP" and not inverted)
        ):
            break
    return False


def is_passive(predication: Predication, agent_precedes: bool) -> bool:
    """Tell whether the verb is a passive participle, with or without an auxiliary."""
    if predication.word.label not in ("VBN", "VBD"):
        return False
    if predication.auxiliaries:
        nearest = predication.auxiliaries[0].word
        return nearest in COPULAS | _GET and not (nearest == "'s" and agent_precedes)
    if predication.is_participle:
        return True
    return predication.word.label == "VBN" and not (predication.subject and agent_precedes)


def _climb(found: Predication) -> None:
    """Extend the predication up through the verb phrases above it, as far as its clause."""
    while parent := found.top.parent:
        is_clause = parent.label in CLAUSES
        if not (is_clause or parent.label == "VP" or _is_passive_phrase(parent)):
            break
        if parent.label == "VP" and not found.auxiliaries and _is_afterthought(found):
            found.is_participle = True
            break
        _take_in(found, parent)
        if is_clause:
            periphrasis = _periphrasis(parent)
            if periphrasis is None:
                break
            found.periphrasis = found.periphrasis or periphrasis


def _climb_to_copula(found: Predication) -> bool:
    """Extend a noun or adjective to its phrase if that follows a copula, and tell if it does."""
    node, passed = found.word, []
    while (parent := node.parent) and parent.label in ("ADJP", "UCP", "NP"):
        if parent.label == "NP" and not found.word.label.startswith("NN"):
            return False
        if parent.label == "NP" and any(sister.label[:2] == "NN" for sister in node.after()):
            return False
        passed += [sister for sister in node.before() if sister.word or sister.label == "ADVP"]
        node = parent
    if not any(sister.word in _LINKING for sister in node.before()):
        return False
    if node.parent and node.parent.label != "VP" and node.label == "NP":
        return False
    found.top = node
    found.dependents += [node] if node.label == "NP" else passed
    return True


def _is_afterthought(found: Predication) -> bool:
    """Tell whether a VP is a participle after a comma: "bought a violin, made by Amati"."""
    word, before = found.word, found.top.before()
    if word.label not in ("VBN", "VBD") or not before or before[0].label != ",":
        return False
    following = [
        each.children[0].word if each.label == "PP" else each.label for each in word.after()
    ]
    if following[:1] in (["NP"], ["S"], ["SBAR"]) or (
        word.label == "VBD" and "by" not in following
    ):
        return False
    is_second = before[-1].label == "VP" or (
        before[-1].label in VERBS and not is_auxiliary(before[-1])
    )
    return is_second and CONJUNCTIONS.isdisjoint(
        each.label for each in (*before, *found.top.after())
    )


def _is_passive_phrase(phrase: Node) -> bool:
    """Tell whether the tree calls a participle an adjective, as in "is not required"."""
    return phrase.label in ("ADJP", "UCP") and any(
        sister.word in _LINKING for sister in phrase.before()
    )


def _take_in(found: Predication, parent: Node) -> None:
    """Extend the predication to `parent`, and collect its subject, auxiliaries and dependents."""
    node, found.top = found.top, parent
    left, is_verb = node.before(), node is found.word
    if left and (len(left) > 1 or left[0].label == "VP"):
        left = _without_conjuncts(found, left, is_verb)
    _sort_sisters(found, left)
    for sister in node.after():
        if sister.label in CONJUNCTIONS:
            found.is_alternative |= sister.word in OR and _joins_verbs(sister)
            if not is_verb:
                break
        elif sister.label != "VP":
            found.dependents.append(sister)
    if parent.label in CLAUSES:
        near = [*left, *node.after()] if parent.label == "SINV" else left
        found.subject = next((sister for sister in near if sister.label == "NP"), None)


def _sort_sisters(found: Predication, sisters: list[Node]) -> None:
    for sister in sisters:
        if sister.label in ("MD", "TO") or (sister.word in _SERVING and sister.label != "POS"):
            found.auxiliaries.append(sister)
        else:
            found.dependents.append(sister)


def _without_conjuncts(found: Predication, left: list[Node], is_verb: bool) -> list[Node]:
    """Return a conjunct's own left sisters, and those that precede all the conjuncts."""
    joins = [k for k, sister in enumerate(left) if sister.label in CONJUNCTIONS]
    conjuncts = [
        k
        for k, sister in enumerate(left)
        if sister.label == "VP" or (is_verb and sister.label in VERBS)
        if sister.word not in _TRUE_AUXILIARIES or (joins and joins[0] < k)
    ]
    if not conjuncts:
        return left
    own, shared = left[: conjuncts[0]], left[conjuncts[-1] + 1 :]
    found.is_alternative |= any(sister.word in OR for sister in own)
    return own + shared


def _joins_verbs(conjunction: Node) -> bool:
    return any(each.label == "VP" or each.label in VERBS for each in conjunction.after()[:2])


def _periphrasis(clause: Node) -> str | None:
    """Return the modal that this infinitive makes with the verb before it, as in "have to"."""
    first = clause.children[0]
    if first.label != "VP" or first.children[0].label != "TO":
        return None
    verb = next((sister for sister in clause.before() if sister.label != "RB"), None)
    if verb is None or (verb.word == "used" and verb.label != "VBD"):
        return None
    return "have to" if verb.word in HAVE else _PERIPHRASES.get(verb.word)
