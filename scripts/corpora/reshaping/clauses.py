"""This module collects the simple clauses and noun phrases that reshaping starts from."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

from spacy_ssprpn.structures.sentences import Sentence

from .drafts import Draft, DraftFrame, DraftNode, leaf

MAX_CLAUSE_WORDS = 13
MAX_NAME_WORDS = 4

_FINITE = {"VBD", "VBZ", "VBP", "MD"}
_PLAIN_SUBJECTS = {"i", "you", "he", "she", "we", "they"}


@dataclass
class Clause(Draft):
    """A clause is a draft whose root is an S with a subject and a finite VP.

    `spine` lists the VPs from that one down to the main verb's own.
    """

    subject: DraftNode
    spine: list[DraftNode]
    main: DraftFrame

    @property
    def verb(self) -> DraftNode:
        return self.main.predicate

    @property
    def finite(self) -> DraftNode:
        return self.spine[0].children[0]

    @property
    def has_pronoun_subject(self) -> bool:
        return self.subject.child_labels() == ["PRP"]


def find_clause(draft: Draft, node: DraftNode) -> Clause | None:
    """Return `node` as a clause of its own, if it is short, plain and holds all its arguments."""
    if node.label != "S" or node.child_labels() not in (["NP", "VP"], ["NP", "VP", "."]):
        return None
    subject, spine = node.children[0], [node.children[1]]
    while "VP" in spine[-1].child_labels():
        spine.append(spine[-1].children[spine[-1].child_labels().index("VP")])
    inside = set(node.walk())
    frames = [frame for frame in draft.frames if frame.predicate in inside]
    main = draft.frame_on(spine[-1].children[0])
    words = [*subject.leaves(), *spine[0].leaves()]
    if (
        main is None
        or not main.predicate.label.startswith("VB")
        or main.label_of(subject) is None
        or spine[0].children[0].label not in _FINITE
        or any("CC" in phrase.child_labels() for phrase in spine)
        or len(words) > MAX_CLAUSE_WORDS
        or not all(word.word.isalnum() or word.label == "POS" for word in words)
        or any(
            not inside.issuperset(nodes) and not label.startswith("ARGM")
            for frame in frames
            for label, nodes in frame.roles
        )
    ):
        return None
    if not words[0].label.startswith("NNP") and words[0].word != "I":
        words[0].word = words[0].word.lower()
    return Clause(DraftNode("S", node.children[:2]), frames, subject, spine, main)


class ClausePool:
    """A pool hands out random clauses and noun phrases, as copies that the caller may change."""

    def __init__(self, sentences: Iterable[Sentence], chance: random.Random) -> None:
        self.chance = chance
        self._places: list[tuple[Sentence, int]] = []
        self._agents: list[list[tuple[str, str]]] = []
        for sentence in sentences:
            draft = Draft.of(sentence)
            for index, node in enumerate(draft.root.walk()):
                if find_clause(draft, node):
                    self._places.append((sentence, index))
                if node.label == "NP" and _names_an_agent(draft, node):
                    self._agents.append([(word.label, word.word) for word in node.children])

    def clause(self) -> Clause:
        sentence, index = self.chance.choice(self._places)
        draft = Draft.of(sentence)
        clause = find_clause(draft, list(draft.root.walk())[index])
        assert clause is not None
        return clause

    def agent(self) -> DraftNode:
        """Return a singular noun phrase that some sentence has as an ARG0."""
        pairs = self.chance.choice(self._agents)
        words = [leaf(tag, word if tag == "NNP" else word.lower()) for tag, word in pairs]
        return DraftNode("NP", words)

    def clause_with_noun_subject(self) -> Clause:
        """Return a clause whose subject is no pronoun, replacing one where a singular noun fits."""
        while True:
            clause = self.clause()
            if not clause.has_pronoun_subject:
                return clause
            if (
                clause.subject.children[0].word.lower() in _PLAIN_SUBJECTS
                and clause.finite.label != "VBP"
                and clause.finite.word != "were"
            ):
                clause.subject.children = self.agent().children
                return clause


def _names_an_agent(draft: Draft, node: DraftNode) -> bool:
    words = node.children
    return (
        len(words) <= MAX_NAME_WORDS
        and words[-1].label in ("NN", "NNP")
        and all(word.word.isalpha() and not draft.frame_on(word) for word in words)
        and any(frame.label_of(node) == "ARG0" for frame in draft.frames)
    )
