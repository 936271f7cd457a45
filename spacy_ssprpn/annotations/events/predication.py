"""A predicate within its own clause: auxiliaries, subject, voice, modal and negation."""

from dataclasses import dataclass, field

from ...structures.nodes import Node
from ..phrases.heads import COPULAS
from ..phrases.syntax import CLAUSES, CONJUNCTIONS, NOMINALS, VERBS, Syntax, word_set

HAVE = word_set("have has had having 've")
_DO = word_set("do does did")
_GET = word_set("get gets got gotten getting")
_PERIPHRASES = {"going": "going to", "used": "used to", "ought": "ought"}
_TRUE_AUXILIARIES = COPULAS | HAVE | _DO | _GET | {"'d"}
_AUXILIARIES = _TRUE_AUXILIARIES | {"need", *_PERIPHRASES}
_LINKING = COPULAS | word_set("become becomes became becoming remain remains remained")
_FULL_MODALS = {"ca": "can", "wo": "will", "sha": "shall", "'ll": "will", "'d": "would"}
_FULL_MODALS |= {"ll": "will", "d": "would", "cannot": "can"}

_NOT = word_set("not n't nt never cannot no_longer neither nor nowhere")
_NOT_NEGATING = word_set("only just merely simply least")
_NOBODY = word_set("nobody none nothing neither noone nowhere")
# "no fewer than ten", "no doubt", "no. 5", "nothing but"
_AFTER_HARMLESS_NO = word_set("more less fewer later earlier sooner doubt matter . but")
# "in no event" negates its clause, and "at no cost" does not.
_OCCASIONS = word_set("event case circumstance circumstances way point means account condition")
_OCCASIONS |= word_set("conditions instance respect stage sense occasion time")
_PRIVATIVES = word_set("without instead_of rather_than")


@dataclass(slots=True)
class Predication:
    """`top` is the highest node that the predicate heads: its clause, where it has one."""

    word: Node
    top: Node
    subject: Node | None = None
    # Nearest first. Those of a noun or adjective begin with its copula.
    auxiliaries: list[Node] = field(default_factory=list)
    # The other daughters of the nodes from the word to `top`, without other conjuncts.
    dependents: list[Node] = field(default_factory=list)
    # Such as "have to"
    periphrasis: str | None = None

    @property
    def first_verb(self) -> Node:
        """The one that bears the tense, if any does."""
        return self.auxiliaries[-1] if self.auxiliaries else self.word

    @property
    def is_clausal(self) -> bool:
        """False for a noun, and for an adjective or participle before a noun."""
        return self.top is not self.word

    @property
    def modal(self) -> str | None:
        for auxiliary in self.auxiliaries:
            if auxiliary.label == "MD" or auxiliary.word == "need":
                return _FULL_MODALS.get(auxiliary.word, auxiliary.word)
        return self.periphrasis


def predication_of(word: Node) -> Predication:
    found = Predication(word, word)
    if word.label not in VERBS and not _climb_to_copula(found):
        return found
    while parent := found.top.parent:
        if parent.label == "VP" or parent.label in CLAUSES or _is_passive_phrase(found, parent):
            _take_in(found, parent)
        else:
            break
        if parent.label in CLAUSES and not _climb_periphrasis(found):
            break
    return found


def is_auxiliary(word: Node) -> bool:
    """Whatever its frame says, a verb that only serves the next one."""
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
    if predication.word.label not in ("VBN", "VBD"):
        return False
    if predication.auxiliaries:
        nearest = predication.auxiliaries[0].word
        return nearest in COPULAS | _GET and not (nearest == "'s" and agent_precedes)
    return predication.word.label == "VBN" and not (predication.subject and agent_precedes)


def is_negated(syntax: Syntax, predication: Predication) -> bool:
    word = predication.word
    if not predication.is_clausal:
        return _is_negated_nominal(syntax, word)
    if any(auxiliary.word == "cannot" for auxiliary in predication.auxiliaries):
        return True
    if any(_negates(syntax, node, word) for node in predication.dependents):
        return True
    # "none of whom were paid"
    if any(
        n.label == "WHNP" and n.end - n.start > 1 and is_negative_phrase(syntax, n)
        for n in predication.top.before()[:1]
    ):
        return True
    # "nor did he sign"
    left = predication.top.start - 1
    return (left >= 0 and syntax.words[left] == "nor") or _is_privative(syntax, predication.top)


def is_negative_phrase(syntax: Syntax, phrase: Node) -> bool:
    """Such as "no party", "nobody", "neither side" and "not one juror"."""
    first, second, third = (*syntax.words[phrase.start : phrase.end][:3], "", "")[:3]
    if second in _AFTER_HARMLESS_NO and (second != "doubt" or _is_object(phrase)):
        return second == "doubt" or (second == "more" and third != "than")
    if third in ("but", "except"):
        return False
    if first == "not":
        return second not in _NOT_NEGATING
    return first in _NOBODY or (first == "no" and syntax.tags[phrase.start] != "NN")


def _is_object(phrase: Node) -> bool:
    sister = phrase.before()[:1]
    return bool(sister) and sister[0].word in HAVE | COPULAS


def _climb_to_copula(found: Predication) -> bool:
    """A noun or adjective after a copula is that clause's predicate."""
    node, passed = found.word, []
    while (parent := node.parent) and parent.label in ("ADJP", "UCP", "NP"):
        is_head = not any(sister.label.startswith("NN") for sister in node.after())
        if parent.label == "NP" and not (is_head and found.word.label.startswith("NN")):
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


def _is_passive_phrase(found: Predication, parent: Node) -> bool:
    """A participle that the tree calls an adjective, as in "is not required"."""
    return parent.label in ("ADJP", "UCP") and any(
        sister.word in _LINKING for sister in parent.before()
    )


def _take_in(found: Predication, parent: Node) -> None:
    """Go up one node. Of earlier conjuncts, only what precedes them all is shared."""
    node, found.top = found.top, parent
    left = node.before()
    is_verb = node is found.word
    joins = [k for k, sister in enumerate(left) if sister.label in CONJUNCTIONS]
    conjuncts = [
        k
        for k, sister in enumerate(left)
        if sister.label == "VP" or (is_verb and sister.label in VERBS)
        if sister.word not in _TRUE_AUXILIARIES or (joins and joins[0] < k)
    ]
    if conjuncts:
        own, shared = left[: conjuncts[0]], left[conjuncts[-1] + 1 :]
        # In "did not sign but left", the contrast ends the reach of "not".
        if any(sister.word == "but" for sister in own):
            shared = [sister for sister in shared if sister.word not in _NOT]
        left = own + shared
    for sister in left:
        serves = sister.word in _AUXILIARIES or sister.word in _LINKING or sister.word == "cannot"
        if sister.label in ("MD", "TO") or (serves and sister.label != "POS"):
            found.auxiliaries.append(sister)
        else:
            found.dependents.append(sister)
    for sister in node.after():
        if sister.label in CONJUNCTIONS and not is_verb:
            break
        if sister.label != "VP" and sister.label not in CONJUNCTIONS:
            found.dependents.append(sister)
    if parent.label in CLAUSES:
        near = [*left, *node.after()] if parent.label == "SINV" else left
        found.subject = next((sister for sister in near if sister.label == "NP"), None)


def _periphrasis(clause: Node) -> str | None:
    """The modal that this infinitive makes with the verb before it, as in "have to"."""
    first = clause.children[0]
    verb = next((sister for sister in clause.before() if sister.label != "RB"), None)
    if not (verb and first.label == "VP" and first.children[0].label == "TO"):
        return None
    if verb.word == "used" and verb.label != "VBD":
        return None
    return "have to" if verb.word in HAVE else _PERIPHRASES.get(verb.word)


def _climb_periphrasis(found: Predication) -> bool:
    periphrasis = _periphrasis(found.top)
    found.periphrasis = found.periphrasis or periphrasis
    return periphrasis is not None


def _negates(syntax: Syntax, node: Node, predicate: Node) -> bool:
    first = syntax.words[node.start]
    following = syntax.words[node.start + 1 : node.start + 2] or [""]
    if node.label in NOMINALS:
        return is_negative_phrase(syntax, node)
    if node.label == "PP":
        words = syntax.words[node.start : node.end][:3]
        occasion = words[1:2] == ["no"] and words[-1] in _OCCASIONS
        return occasion and words != ["in", "no", "time"]
    if node.word or node.label in ("ADVP", "CONJP"):
        takes_not = predicate.word in COPULAS or predicate.word in HAVE or predicate.word in _DO
        # After a main verb, "not" belongs to the phrase that follows: "chose not to go".
        if node.start > predicate.start and first in ("not", "nor", "neither"):
            return first == "not" and takes_not and following[0] not in _NOT_NEGATING
        pair = f"{first} {following[0]}"
        if pair in _NOT or pair in _PRIVATIVES:
            return True
        return first in _NOT and following[0] not in _NOT_NEGATING
    return False


def _is_privative(syntax: Syntax, phrase: Node) -> bool:
    """Whether the phrase, or a list that it is in, follows "without" or "instead of"."""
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
