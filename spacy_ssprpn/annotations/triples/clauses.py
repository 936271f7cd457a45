"""These rules find a verb's subject, verb group and complements, for its triples."""

from collections.abc import Sequence

from ...structures.nodes import Node
from ..events.finding import Event, whole_word
from ..events.negation import NEGATIVE_WORDS
from ..events.roles import GUESSED_SCORE, Role, antecedent
from ..events.words import class_members
from ..phrases.syntax import CONJUNCTIONS, Syntax, word_set
from .parts import phrase_at

_NO_OBJECTS = frozenset({"ARGM-MOD", "ARGM-NEG", "ARGM-DIS", "ARGM-LVB", "ARGM-ADJ"})
# These tags name no entity: "there", and relative or question words without an antecedent.
EMPTY_TAGS = frozenset({"EX", "WDT", "WP", "WRB", "WP$"})
_PLACING = word_set("put place set lay base turn convert remind deprive rid keep bring compare")
_OFTEN_INTRANSITIVE = (
    *("break-45.1", "run-51.3.2", "roll-51.3.1", "escape-51.1", "appear-48.1.1", "die-42.4"),
    *("sound_emission-43.2", "nonverbal_expression-40.2", "manner_speaking-37.3"),
    *("entity_specific_cos-45.5", "calibratable_cos-45.6.1", "spatial_configuration-47.6"),
)


def subject_of(syntax: Syntax, event: Event) -> Role | None:
    """Return the role that is the verb's subject, if it names something."""
    cores, verb = [role for role in event.roles if role.is_core], event.predication.word.start
    if phrase := event.predication.subject:
        own = (role for role in cores if phrase.start <= role.start < phrase.end)
        subject: Role | None = next(own, Role("", (phrase.extent,), GUESSED_SCORE))
    else:
        earlier = [role for role in cores if role.start < verb]
        later = [role for role in cores if role.start >= event.predication.top.end]
        agents = [role for role in cores if role.label == "ARG0" and not event.passive]
        # In "insulin producing cells", the agent follows.
        earlier = agents if event.predication.word.label == "VBG" and agents else earlier
        subject = min(earlier or later or agents, key=lambda role: role.label, default=None)
    if subject is None or syntax.tags[subject.start] == "WP$":
        return None
    start, end = subject.pieces[0]
    is_amount = syntax.tags[end - 1] in ("CD", "DT", "JJ") or syntax.words[end - 1] == "%"
    is_part = is_amount and syntax.words[start - 2 : start] in (["of", "which"], ["of", "whom"])
    if is_part and (group := antecedent(syntax, start - 1)):
        # "Of which two" is "two of" the group.
        return subject._replace(pieces=((start, end), (start - 2, start - 1), group))
    return None if syntax.tags[end - 1] in EMPTY_TAGS else subject


def verb_group(syntax: Syntax, event: Event) -> list[int]:
    """Return the verb with its auxiliaries, particles, negation and the adverbs among them."""
    predication, verb = event.predication, event.predication.word.start
    words = {*range(whole_word(syntax, verb), verb + 1), *event.frame.particles}
    words.update([auxiliary.start for auxiliary in predication.auxiliaries])
    if predication.periphrasis == "have to":
        words.update([at - 1 for at in words if syntax.tags[at] == "TO"])
    first = min(words)
    for node in predication.dependents:
        if node.label in ("RB", "ADVP", "PRT", "RP") and node.end - node.start <= 2:
            is_among = first <= node.end <= verb and syntax.tags[node.end] != ","
            is_negation = event.negated and syntax.words[node.start] in NEGATIVE_WORDS
            if is_among or is_negation or (node.label in ("PRT", "RP") and node.start == verb + 1):
                words.update(node.positions)
    return sorted(words)


def complements(
    syntax: Syntax, event: Event, subject: Role, group: Sequence[int], is_inner: bool
) -> tuple[list[Node], list[Node]]:
    """Return a verb's non-subject arguments and its modifiers, each with post-verbal ones first."""
    predication, verb = event.predication, event.predication.word.start
    # The group in "three of which" belongs to the subject too.
    taken = [piece for piece in subject.pieces if piece[0] <= subject.start]
    cores: list[Node] = []
    modifiers: list[Node] = []
    if verb != event.frame.predicate:
        # After a light verb, the noun's whole phrase is the object.
        noun = event.frame.predicate
        cores += [n for n in predication.dependents if verb < n.start <= noun < n.end]
        taken += [n.extent for n in cores]
    links = {a.label[2:] for a in event.frame.arguments if a.label.startswith("R-ARGM")}
    condition = event.stance.condition or (0, 0)
    for role in event.roles:
        pieces = [each for each in role.pieces if role is not subject or each[0] > verb]
        for start, end in () if role.label in _NO_OBJECTS else pieces:
            is_taken = start in group or any(a <= start < b for a, b in (*taken, condition))
            # The place in "the town where she lives" has no preposition to join it to the verb.
            is_gap = role.is_core and end <= subject.start
            is_outside = start < verb and (role.label in links or (is_inner and not is_gap))
            if is_taken or is_outside or start <= verb < end or syntax.tags[end - 1] in EMPTY_TAGS:
                continue
            phrase = phrase_at(syntax, (start, end))
            if role.is_core:
                cores.append(phrase)
            elif _can_be_object(syntax, phrase, role.label):
                modifiers.append(phrase)
    if cores and _has_no_share(syntax, event, cores[0]):
        return [], []
    taken += [piece for role in event.roles for piece in role.pieces]
    for node in predication.word.after():
        if node.label in CONJUNCTIONS:
            break
        # The tree may have complements that the frame lacks, such as the items of a list.
        if all(end <= node.start or node.end <= start for start, end in (*taken, condition)):
            if node.label in ("NP", "S") and not (cores or event.passive):
                cores.append(node)
            elif node.label in ("PP", "S") and _can_be_object(syntax, node, "ARGM-PRP"):
                modifiers.append(node)
    cores.sort(key=lambda node: (node.start < verb and node.label == "PP", node.start))
    modifiers.sort(key=lambda node: (node.start < verb, node.start))
    return cores, modifiers


def completes(syntax: Syntax, event: Event, first: Node, second: Node) -> bool:
    """Tell whether the object `first` is incomplete without `second`: "gave Bob a book"."""
    if first.label != "NP":
        return False
    if second.label != "PP":
        return second.label in ("NP", "ADJP", "S") and second.start >= first.end
    is_clause = second.children[-1].label == "S" and syntax.words[second.start] == "from"
    return is_clause or syntax.words[second.start] == "as" or event.lemma in _PLACING


def _can_be_object(syntax: Syntax, modifier: Node, label: str) -> bool:
    """Tell whether a modifier is a circumstance, and not a remark or a clause of its own."""
    if modifier.label == "S":
        return label in ("ARGM-PRP", "ARGM-PNC") and syntax.tags[modifier.start] == "TO"
    if modifier.label == "PP":
        first, second = (*syntax.words[modifier.start : modifier.start + 2], "")[:2]
        is_idiom = label == "ARGM-ADV" and modifier.end - modifier.start == 2  # "in general"
        return not is_idiom and first not in ("according", "not") and second != "no"
    return modifier.label != "SBAR" and label != "ARGM-ADV"


def _has_no_share(syntax: Syntax, event: Event, object_: Node) -> bool:
    """Tell whether an object may belong only to the next verb: "burst and flooded the town"."""
    verb, subject = event.predication.word, event.predication.subject
    joins = (each.label in CONJUNCTIONS and each.start < object_.start for each in verb.after())
    if event.passive or not any(joins):
        return False
    # A person opens and reads a letter, but a pipe that freezes does so by itself.
    is_thing = subject is not None and syntax.tags[subject.end - 1] in ("NN", "NNS")
    has_agent = any(role.label == "ARG0" for role in event.roles)
    classes = (*_OFTEN_INTRANSITIVE, "other_cos-45.4") if is_thing else _OFTEN_INTRANSITIVE
    return not has_agent or event.lemma in class_members(*classes)
