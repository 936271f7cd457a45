"""These rules turn a frame's arguments into an event's roles.

They join continuations (`C-`), resolve references (`R-`), and add the roles that a governing or
light verb shares.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...structures.frames import Frame
from ...structures.nodes import Node
from ...structures.trees import Extent
from ..phrases.heads import COPULAS, head_of
from ..phrases.syntax import VERBS, Syntax, word_set
from .attitudes import Attitude, attitude
from .predication import Predication
from .stance import Stances
from .words import base_label, lemma, role_name

_RELATIVE_TAGS = frozenset({"WDT", "WP"})
_SHARING = (Attitude.IMPLIES, Attitude.EXCLUDES)
# The subject of these verbs does what their object names, although no frame calls them light.
_PERFORMING = word_set("conduct perform undertake carry complete finish begin start resume launch")
# The score of a role that only the tree shows.
GUESSED_SCORE = 0.5


class Role(NamedTuple):
    """Holds an event's role as one or more spans, `pieces`, and the lowest of their scores."""

    label: str
    pieces: tuple[Extent, ...]
    score: float

    @property
    def start(self) -> int:
        return self.pieces[0][0]

    @property
    def is_core(self) -> bool:
        return not self.label.startswith("ARGM")


def roles_of(syntax: Syntax, frame: Frame) -> list[Role]:
    """Return a frame's own roles. A modifier's label can occur twice."""
    roles: list[Role] = []
    for start, end, label, score in frame.arguments:
        base = base_label(label) if label[1:2] == "-" else label
        earlier = None if base is label else next((r for r in roles[::-1] if r.label == base), None)
        if label.startswith("C-") and earlier:
            roles[roles.index(earlier)] = _continued(earlier, start, end, score)
            continue
        pieces: tuple[Extent, ...] = ((start, end),)
        if syntax.tags[end - 1] in _RELATIVE_TAGS or label.startswith("R-"):
            whole = earlier.pieces[0] if earlier else antecedent(syntax, end - 1)
            if whole and end - start > 2 and syntax.words[end - 2] == "of":
                # "three of which" is "three of" the group.
                pieces, roles = ((start, end - 1), whole), [r for r in roles if r is not earlier]
            elif base is not label and any(each.label == base for each in frame.arguments):
                continue
            elif whole and end - start == 1:
                pieces = (whole,)
        roles.append(Role(base, pieces, score))
    return _compound_roles(syntax, frame, roles) or roles


def with_shared_roles(
    syntax: Syntax,
    stances: Stances,
    frame: Frame,
    roles: list[Role],
    predication: Predication,
    passive: bool,
) -> list[Role]:
    """Return the roles in text order, adding the subject, time and place shared by other verbs.

    A light verb shares all three, as does a verb like "manage" or "begin". The clause that "After
    selling it" opens shares only its subject, and so does the introduction of a list.
    """
    verb, subject = predication.word, predication.subject
    if predication.is_participle:
        roles = [role for role in roles if role.label != "ARG0" or role.start > verb.start]
    sharers = [verb] if verb.start != frame.predicate else []
    if performing := _performing_verb(syntax, verb):
        sharers.append(performing)
        agent = stances.predications[performing].subject
        if agent and role_name(frame.roleset, "ARG0") and all(r.label != "ARG0" for r in roles):
            roles.append(Role("ARG0", (agent.extent,), GUESSED_SCORE))
    below = predication
    while below.first_verb.label in ("TO", "VBG", "VBN") and below.word.label in VERBS:
        governor = stances.of(below.word).governor
        if governor is None or governor in sharers or governor.word in COPULAS:
            break
        above = stances.predications[governor]
        shares = attitude(governor, below.first_verb.label == "TO") in _SHARING
        if (shares and below.top.start == governor.end) or below.top.end <= governor.start:
            subject = subject or (above.subject if below.top is not above.subject else None)
        if not shares or below.top.start < governor.start:
            break
        sharers.append(governor)
        below = above
    for outer in filter(None, (stances.frames.get(each.start) for each in sharers)):
        missing = {"ARGM-TMP", "ARGM-LOC"}.difference(role.label for role in roles)
        roles += [
            role
            for role in roles_of(syntax, outer)
            if role.label in missing and not role.start <= frame.predicate < role.pieces[0][1]
        ]
    if subject and syntax.tags[subject.start] != "EX":
        roles += (
            _subject_role(syntax, frame, roles, subject, passive) if verb.label in VERBS else []
        )
    return sorted(roles, key=lambda role: role.start)


def _performing_verb(syntax: Syntax, noun: Node) -> Node | None:
    """Return the verb of "carried out a search" or "completed the sale", given its noun."""
    if noun.label not in ("NN", "NNS"):
        return None
    phrase = noun
    while phrase.parent and phrase.parent.label == "NP":
        phrase = phrase.parent
    for verb in phrase.before()[:2]:
        if verb.label in VERBS and lemma(verb.word, verb.label) in _PERFORMING:
            return verb if head_of(syntax, phrase) == noun.start else None
    return None


def _subject_role(
    syntax: Syntax, frame: Frame, roles: Sequence[Role], subject: Node, passive: bool
) -> list[Role]:
    """Return a role for the subject, unless it has one or its label is taken."""
    for role in roles:
        if role.is_core and (
            role.start < frame.predicate or subject.start <= role.start < subject.end
        ):
            return []
    has_agent = role_name(frame.roleset, "ARG0") or not role_name(frame.roleset, "ARG1")
    label = "ARG0" if has_agent and not passive else "ARG1"
    is_free = syntax.words[subject.start] != "it" and all(role.label != label for role in roles)
    return [Role(label, (subject.extent,), GUESSED_SCORE)] if is_free else []


def antecedent(syntax: Syntax, pronoun: int) -> Extent | None:
    """Return the noun phrase that a relative pronoun stands for."""
    clause = next((n for n in syntax.leaves[pronoun].ancestors() if n.label == "SBAR"), None)
    while clause and clause.parent and clause.parent.label == "SBAR":
        clause = clause.parent
    if not (clause and clause.parent and clause.parent.label == "NP"):
        return None
    start = clause.parent.start
    return syntax.trimmed(start, clause.start) if start < clause.start else None


def _compound_roles(syntax: Syntax, frame: Frame, roles: Sequence[Role]) -> list[Role] | None:
    """Return the roles of a compound that lacks its hyphen, as in "insulin producing cells"."""
    at = frame.predicate
    if syntax.tags[at] != "VBG" or not roles or roles[0].pieces != ((at - 1, at),):
        return None
    phrase: Node = syntax.leaves[at]
    while phrase.parent and phrase.label != "NP" and phrase.label != "S":
        phrase = phrase.parent
    is_kind = syntax.tags[at - 1] == "NN" or syntax.cased[at - 1].isupper()
    rest = syntax.tags[at + 1 : phrase.end]
    if phrase.label != "NP" or not is_kind or rest not in (("NNS",), ("NN", "NNS"), ("JJ", "NNS")):
        return None
    agent = Role("ARG0", ((at + 1, phrase.end),), GUESSED_SCORE)
    return [roles[0]._replace(label="ARG1"), agent]


def _continued(role: Role, start: int, end: int, score: float) -> Role:
    *earlier, (last_start, last_end) = role.pieces
    last = [(last_start, end)] if last_end == start else [(last_start, last_end), (start, end)]
    return Role(role.label, (*earlier, *last), min(role.score, score))
