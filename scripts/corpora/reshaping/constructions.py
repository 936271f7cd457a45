"""This module has the constructions, each of which rewrites a clause with its tree and frames."""

import random
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from spacy_ssprpn.structures.lexicon.inflection import inflect
from spacy_ssprpn.structures.lexicon.lemmas import lemma_of
from spacy_ssprpn.structures.sentences import Sentence

from .clauses import Clause, ClausePool
from .drafts import DraftFrame, DraftNode, leaf
from .verbs import Verb, VerbStock

_ARTICLES = {"a", "an", "the"}
_SMALL_WORDS = {"IN", "TO", "CC", "DT", "POS"}
_PREFIXES = ("re", "re-", "re-", "un", "de", "pre-", "co-", "over", "mis", "cross-", "hand-")
_WH_ADVERBS = {"ARGM-TMP": "when", "ARGM-LOC": "where", "ARGM-MNR": "how", "ARGM-CAU": "why"}
_COPULA = "be.01"


class Control(NamedTuple):
    """A control verb takes an infinitive. The fields give the roles of its arguments."""

    roleset: str
    subject: str = "ARG0"
    infinitive: str = "ARG1"
    object: str | None = None
    object_acts: bool = True


_CONTROLS = (
    *(Control(f"{verb}.01") for verb in ("decide", "try", "want", "refuse", "hope", "plan")),
    *(Control(f"{verb}.01") for verb in ("agree", "offer", "intend", "attempt", "choose")),
    Control("manage.02"),
    Control("fail.01", "ARG1", "ARG2"),
    Control("promise.01", "ARG0", "ARG2"),
    Control("promise.01", "ARG0", "ARG2", "ARG1", object_acts=False),
    Control("ask.02", object="ARG2"),
    Control("tell.01", object="ARG2"),
    *(
        Control(f"{verb}.01", "ARG0", "ARG2", "ARG1")
        for verb in ("persuade", "urge", "force", "convince", "encourage", "order")
    ),
)


class Reshaper:
    """A reshaper makes sentences. Each construction returns None if it drew an unfit clause."""

    def __init__(self, sentences: Iterable[Sentence], verbs: VerbStock, seed: int = 0) -> None:
        self.chance = random.Random(seed)
        self.pool, self.verbs = ClausePool(sentences, self.chance), verbs

    def sentences(self, count: int) -> Iterator[Sentence]:
        """Yield about `count` sentences, shared out among the constructions."""
        shares: dict[Callable[[], Clause | None], float] = {
            self.question: 0.24,
            self.headline: 0.16,
            self.rare_verb: 0.2,
            self.verb_list: 0.12,
            self.command: 0.1,
            self.control_chain: 0.08,
            self.relative_clause: 0.1,
        }
        for construction, share in shares.items():
            for _ in range(round(share * count)):
                attempts = (clause.finish() for _ in range(200) if (clause := construction()))
                if sentence := next(filter(None, attempts), None):
                    yield sentence

    def question(self) -> Clause | None:
        """Turn a clause into a yes-no question or a wh-question."""
        clause = self._any_clause()
        kind = self.chance.choices(["subject", "polar", "other"], [0.04, 0.04, 0.92])[0]
        if kind == "subject":
            if clause.finite.label == "VBP" or clause.finite.word == "were":
                return None
            acts = clause.main.label_of(clause.subject) == "ARG0"
            _become(clause.subject, "WHNP", leaf("WP", "who" if acts else "what"))
            clause.root = DraftNode("SBARQ", [clause.subject, DraftNode("SQ", [clause.spine[0]])])
        else:
            asked = self._take_asked(clause) if kind == "other" else None
            inverted = self._inverted(clause)
            if inverted is None or (kind == "other" and asked is None):
                return None
            clause.root = DraftNode("SBARQ", [asked, inverted]) if asked else inverted
        return self._closed(clause, "?", bare_share=0.35)

    def _take_asked(self, clause: Clause) -> DraftNode | None:
        """Remove one argument from the verb's phrase, and turn it into a question word."""
        phrase = clause.spine[-1]
        node = self.chance.choice(phrase.children)
        label = clause.main.label_of(node)
        if label in _WH_ADVERBS:
            _become(node, "WHADVP", leaf("WRB", _WH_ADVERBS[label]))
        elif label is None or label.startswith("ARGM"):
            return None
        elif node.label == "NP" or (node.label == "S" and node.child_labels() == ["NP"]):
            _become(node, "WHNP", leaf("WP", "what"))
        elif clause.main.roleset == _COPULA and node.label in ("ADJP", "PP"):
            word = "how" if node.label == "ADJP" else self.chance.choice(["where", "when"])
            _become(node, "WHADVP", leaf("WRB", word))
        else:
            return None
        phrase.children.remove(node)
        return node

    def _inverted(self, clause: Clause) -> DraftNode | None:
        top, finite = clause.spine[0], clause.finite
        if len(clause.spine) > 1 or clause.main.roleset.startswith("be."):
            return DraftNode("SQ", [finite, clause.subject, *top.children[1:]])
        support = leaf(finite.label, {"VBD": "did", "VBZ": "does"}.get(finite.label, "do"))
        clause.frames.append(DraftFrame(support, "do.01"))
        return (
            DraftNode("SQ", [support, clause.subject, top]) if self._set_tag(clause, "VB") else None
        )

    def headline(self) -> Clause | None:
        """Turn a clause into a headline, in the present tense and without articles."""
        clause = self.pool.clause_with_noun_subject()
        if len(clause.spine) == 2 and clause.finite.word in ("was", "were", "is", "are"):
            del clause.spine[0].children[0]
            clause.root.children[1:] = clause.spine[0].children
        else:
            if self.chance.random() < 0.6:
                self._swap(clause, self.chance.choice(self.verbs.transitive))
            tag = "VBP" if clause.subject.leaves()[-1].label.endswith("S") else "VBZ"
            if len(clause.spine) > 1 or not self._set_tag(clause, tag):
                return None
        _drop_articles(clause)
        words = clause.root.leaves()
        if not 3 <= len(words) <= 9 or any(word.label in ("PRP", "DT") for word in words):
            return None
        styles: list[Callable[[str], str]] = [str.title, str.upper, str]
        style = self.chance.choices(styles, [0.7, 0.12, 0.18])[0]
        for word in words:
            if style is str.upper or not (word.label in _SMALL_WORDS or word.word.isupper()):
                word.word = style(word.word)
        return _capitalised(clause)

    def rare_verb(self) -> Clause | None:
        """Swap the verb for one of its class, one that PropBank lacks, or one with a prefix."""
        clause, verbs = self._any_clause(), self.verbs
        prefixed = verbs.prefixed(
            self.chance.choice(_PREFIXES), self.chance.choice(verbs.transitive)
        )
        kinds = [
            verbs.class_mates(clause.main.roleset),
            verbs.unlisted,
            [prefixed],
            verbs.hyphenated,
        ]
        stock = self.chance.choices(kinds, [0.3, 0.38, 0.25, 0.07])[0]
        swapped = stock and self._swap(clause, self.chance.choice(stock))
        return self._closed(clause) if swapped else None

    def verb_list(self) -> Clause | None:
        """Put a list of further verbs before a clause's own, with the same arguments."""
        clause = self._any_clause()
        if not _is_transitive(clause):
            return None
        count = self.chance.choice([1, 2, 2, 3, 3, 4, 5, 7, 9])
        words = [clause.verb]
        for verb in self.chance.choices(self.verbs.transitive, k=count):
            words.append(leaf(clause.verb.label, inflect(verb.lemma, clause.verb.label)))
            clause.frames.append(DraftFrame(words[-1], verb.roleset, list(clause.main.roles)))
        listed = [node for word in words[:0:-1] for node in (word, leaf(",", ","))]
        if count == 1 or self.chance.random() < 0.5:
            listed.pop()
        conjunction = leaf("CC", self.chance.choice(["and", "or"]))
        clause.spine[-1].children[:0] = [*listed, conjunction]
        if clause.finite.label == "MD" and "RB" not in clause.spine[0].child_labels():
            self._restrict(clause, words)
        return self._closed(clause)

    def _restrict(self, clause: Clause, verbs: list[DraftNode]) -> None:
        """Word a clause as a contract would, with "shall not" or "may not"."""
        clause.finite.word = self.chance.choice(["may", "shall", "must", "will"])
        if self.chance.random() < 0.6:
            negation = leaf("RB", "not")
            clause.spine[0].children.insert(1, negation)
            for frame in clause.frames:
                if frame.predicate in verbs:
                    frame.roles.append(("ARGM-NEG", [negation]))

    def command(self) -> Clause | None:
        """Turn a clause into an imperative."""
        clause = self.pool.clause()
        if not _is_transitive(clause) or clause.main.label_of(clause.subject) != "ARG0":
            return None
        if self.chance.random() < 0.5:
            self._swap(clause, self.chance.choice(self.verbs.transitive))
        if not self._set_tag(clause, "VB"):
            return None
        clause.root = DraftNode("S", [clause.spine[-1]])
        if self.chance.random() < 0.4:
            _drop_articles(clause)
        if self.chance.random() < 0.25:
            return self._closed(clause)
        for word in clause.root.leaves():
            word.word = word.word.lower()
        return clause

    def control_chain(self) -> Clause | None:
        """Put a clause under verbs that take an infinitive."""
        clause = self.pool.clause_with_noun_subject()
        return self._closed(clause) if self._controlled(clause) else None

    def _controlled(self, clause: Clause) -> bool:
        """Put one to three verbs such as "decided to" before the clause's own."""
        acts = clause.main.label_of(clause.subject) == "ARG0"
        if not acts or len(clause.spine) > 1 or not self._set_tag(clause, "VB"):
            return False
        phrase, subject = clause.spine[0], clause.subject
        for left in reversed(range(self.chance.choice([1, 1, 2, 2, 3]))):
            control = self.chance.choice(_CONTROLS)
            tag = "VB" if left else "VBD"
            verb = leaf(tag, inflect(lemma_of(control.roleset), tag))
            infinitive = DraftNode("S", [DraftNode("VP", [leaf("TO", "to"), phrase])])
            roles = [(control.infinitive, [infinitive])]
            phrase = DraftNode("VP", [verb, infinitive])
            if control.object:
                other = self.pool.agent()
                if control.object_acts:
                    subject, other = other, subject
                phrase.children.insert(1, other)
                roles.append((control.object, [other]))
            roles.append((control.subject, [subject]))
            clause.frames.append(DraftFrame(verb, control.roleset, roles))
        clause.subject, clause.root.children = subject, [subject, phrase]
        return True

    def relative_clause(self) -> Clause | None:
        """Attach one clause to a noun of another, as a relative clause."""
        host, donor = self.pool.clause_with_noun_subject(), self._any_clause()
        if self.chance.random() < 0.3 and not self._controlled(host):
            return None
        nouns = [node for node in host.spine[-1].children if node.label == "NP"]
        noun = nouns[-1] if nouns and self.chance.random() < 0.35 else host.subject
        if not noun.children[-1].label.startswith("NN"):
            return None
        gap, relative = donor.subject, DraftNode("S", [donor.spine[0]])
        pronoun = self.chance.choice(["who", "which", "that"])
        if self.chance.random() < 0.25:
            if donor.finite.label in ("VBP", "VBZ") or donor.finite.word == "were":
                return None
        elif donor.spine[-1].child_labels()[1:2] == ["NP"] and _is_transitive(donor):
            gap, relative = donor.spine[-1].children.pop(1), donor.root
            pronoun = self.chance.choice(["which", "that", "", ""])
        else:
            return None
        head = DraftNode("NP", noun.children)
        link = [DraftNode("WHNP", [leaf("WP" if pronoun == "who" else "WDT", pronoun)])] * bool(
            pronoun
        )
        for frame in donor.frames:
            if label := frame.label_of(gap):
                frame.roles.remove((label, [gap]))
                frame.roles += [(label, [head]), (f"R-{label}", link)]
        noun.children = [head, DraftNode("SBAR", [*link, relative])]
        if pronoun in ("who", "which") and noun is host.subject and self.chance.random() < 0.7:
            noun.children[1:] = [leaf(",", ","), noun.children[1], leaf(",", ",")]
        host.frames += donor.frames
        return self._closed(host)

    def _any_clause(self) -> Clause:
        plain = self.chance.random() < 0.4
        return self.pool.clause() if plain else self.pool.clause_with_noun_subject()

    def _swap(self, clause: Clause, verb: Verb) -> bool:
        if fits := _is_transitive(clause):
            clause.verb.word = inflect(verb.lemma, clause.verb.label)
            clause.main.roleset = verb.roleset
        return fits

    def _set_tag(self, clause: Clause, tag: str) -> bool:
        """Inflect the clause's verb anew, if its lemma is known and is not "be"."""
        lemma = self.verbs.lemmatise(clause.verb.word, clause.verb.label)
        if lemma != lemma_of(clause.main.roleset) or lemma == "be":
            return False
        clause.verb.label, clause.verb.word = tag, inflect(lemma, tag)
        return True

    def _closed(self, clause: Clause, mark: str = ".", bare_share: float = 0.05) -> Clause:
        if self.chance.random() > bare_share:
            clause.root.children.append(leaf(".", mark))
        return _capitalised(clause)


def _is_transitive(clause: Clause) -> bool:
    """Tell whether any verb with an agent and a patient could stand in this clause."""
    main, phrase = clause.main, clause.spine[-1]
    if main.particles or main.roleset.startswith(("be.", "have.")):
        return False
    if not main.core_labels() <= {"ARG0", "ARG1"}:
        return False
    if phrase.child_labels()[1:2] == ["NP"]:
        return main.label_of(phrase.children[1]) == "ARG1"
    is_passive = any(frame.roleset == "be.03" for frame in clause.frames)
    return is_passive and clause.verb.label == "VBN" and main.label_of(clause.subject) == "ARG1"


def _become(node: DraftNode, label: str, word: DraftNode) -> None:
    """Turn a node into a one-word phrase in place, so that it keeps its roles."""
    node.label, node.children, node.word = label, [word], ""


def _drop_articles(clause: Clause) -> None:
    for node in clause.root.walk():
        node.children = [child for child in node.children if child.word.lower() not in _ARTICLES]


def _capitalised(clause: Clause) -> Clause:
    first = clause.root.leaves()[0]
    first.word = first.word[0].upper() + first.word[1:]
    return clause
