"""Classifies each core argument as agent, patient, recipient or other, which is its "part"."""

from functools import cache

from ...structures.frames import Frame
from ...structures.lexicon.tables import BUNDLED, Tables
from ...structures.trees import Extent
from ..events.words import base_label
from ..phrases.heads import content_of
from ..phrases.syntax import VERBS, Syntax, word_set

AGENT, PATIENT, RECIPIENT, OTHER = "agent", "patient", "recipient", "other"
# What moves is an agent in "he turned", and a patient in "she turned him" and "he was turned".
# Where the verb can also mean a change, as in "prices rose", that holds only for a person.
MOVER, PERSON_MOVER = "mover", "person mover"
_UNKNOWN_ROLESET = {"ARG0": AGENT, "ARG1": PATIENT}
_SETTING_WORDS = word_set("about as in through from under")
_CLAUSAL = word_set("S SBAR SBARQ SINV SQ VP INTJ ADVP")
_HAVE = word_set("have has had having 've 'd")


class PartTable(Tables):
    """Holds the table that maps each roleset's roles to parts, such as agent or patient."""

    NAMES = ("parts",)
    REMEDY = "Reinstall spacy-ssprpn."
    FOLDER = BUNDLED.with_name("parts")


@cache
def _parts() -> dict[str, dict[str, str]]:
    return PartTable.from_folder(PartTable.FOLDER).table("parts")


def part_of(frame: Frame, label: str, syntax: Syntax, extent: Extent) -> str | None:
    """Return "agent", "patient", "recipient" or "other" for an argument; None for a modifier."""
    if "ARGM" in label:
        return None
    label = base_label(label)
    part = AGENT if label == "ARGA" else _parts().get(frame.roleset, _UNKNOWN_ROLESET).get(label)
    if part is None or (part != AGENT and not _is_party(syntax, extent)):
        return OTHER
    if part in (MOVER, PERSON_MOVER):
        last = syntax.leaves[extent[1] - 1]
        can_act = part == MOVER or (last.label in ("PRP", "NNP") and last.word != "it")
        return (
            AGENT
            if can_act and last.start < frame.predicate and _acts_alone(frame, syntax)
            else PATIENT
        )
    return part


def _is_party(syntax: Syntax, extent: Extent) -> bool:
    """Tell whether an argument is a person or thing, and no clause, quotation, topic or place."""
    first = syntax.leaves[extent[0]]
    if (first.label == "``" and syntax.tags[extent[1] - 2] != "NNP") or (
        first.label == "IN" and first.word in _SETTING_WORDS
    ):
        return False
    return not any(
        node.label in _CLAUSAL for node in syntax.cover(*content_of(syntax, *extent))[:2]
    )


def _acts_alone(frame: Frame, syntax: Syntax) -> bool:
    """Tell whether the verb is active and has no other agent."""
    if any(argument.label == "ARG0" for argument in frame.arguments):
        return False
    if syntax.tags[frame.predicate : frame.predicate + 1] != ("VBN",):
        return True
    verbs = (leaf for leaf in reversed(syntax.leaves[: frame.predicate]) if leaf.label in VERBS)
    return next((verb.word in _HAVE for verb in verbs), False)
