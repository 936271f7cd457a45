"""Works out the plain part of each core role, from PropBank's function tags and VerbNet links."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from spacy_ssprpn.annotations.participants.parts import (
    AGENT,
    MOVER,
    OTHER,
    PATIENT,
    PERSON_MOVER,
    RECIPIENT,
)
from spacy_ssprpn.structures.lexicon.frame_files import Role, Roleset

# Nobody acts or is acted on in a state such as being, having or costing.
_STATE_CLASSES = frozenset(
    """own seem become exist contiguous_location cost fit comprise involve relate representation
    correspond base matter require terminus register""".split()
)
_STATES = frozenset(
    """be have.01 have.02 have.03 own possess lack need seem appear.02 look.02 sound.01 become
    remain belong contain include consist comprise involve resemble cost weigh.01 mean.01 depend
    exist happen occur last.01 deserve equal represent.02 constitute locate situate range total.01
    tend.02 feel.01 get.03 owe suit spell.02 stem.01 result.01 differ vary""".split()
)
_SUFFERS = frozenset("suffer undergo die perish experience endure sustain.02 lose.02 fall".split())
_RECEIVES = frozenset("receive get.01 inherit".split())
# In these classes, the theme moves or places itself unless something else is said to move it.
_MOTION_CLASSES = frozenset(
    """escape run roll slide leave waltz vehicle nonvehicle rush assuming_position lodge
    spatial_configuration put_spatial herd meander rotate""".split()
)
_MOVES = re.compile(
    r"in motion|wait-er|one half|thing appearing|\b(go|com|mov|walk|runn|sitt|stand|sleep)er\b|"
    r"\b(stand|sitt|turn|stay|wait|ly|arriv|follow)ing"
)
_IS_ADDRESSED = re.compile(
    r"hearer|listener|recipient|receiver|benef|audience|addressee|buyer|"
    r"\b(given|sent|told|paid|sold|offered|shown|said|written|talked|spoken|lent|tweeted)[- ]to\b"
)
_IS_NO_PARTY = re.compile(r"\b(cognate|contest|journey)\b|^destination|in response to")
_PLACES_AND_AMOUNTS = ("LOC", "DIR", "EXT", "TMP", "MNR", "CAU", "PRP")
_CIRCUMSTANCES = frozenset(
    "location destination initial_location trajectory attribute value extent time goal".split()
)


def parts_table(rolesets: Iterable[Roleset], corrections: Path) -> dict[str, dict[str, str]]:
    """Return the parts of each roleset by label. A role whose part is "other" is left out.

    `corrections` is a table of model-labelled parts for common roles that the rules get wrong.
    """
    table = {
        roleset.id: {role.label: _part(roleset, role) or OTHER for role in roleset.roles}
        for roleset in rolesets
    }
    with corrections.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            table[row["roleset"]][row["label"]] = row["part"]
    return {
        roleset: {label: part for label, part in parts.items() if part != OTHER}
        for roleset, parts in table.items()
    }


def _part(roleset: Roleset, role: Role) -> str | None:
    names = {roleset.id, roleset.id.rpartition(".")[0]}
    classes = {link.verb_class.split("-")[0] for each in roleset.roles for link in each.links}
    thematic, description = {link.role for link in role.links}, role.description.lower()
    is_verb = any(alias.pos == "v" for alias in roleset.aliases)
    is_adjective = not is_verb and any(alias.pos == "j" for alias in roleset.aliases)
    # A noun with no verb and no doer, such as "chance" or "right", names no action.
    is_thing = not is_verb and all(each.label != "ARG0" for each in roleset.roles)
    is_state = names & _STATES or (classes and classes <= _STATE_CLASSES)
    if "ARGM" in role.label or is_adjective or is_thing or is_state:
        return None
    is_first = role.label == min(each.label for each in roleset.roles)
    if is_first and names & _SUFFERS:
        return PATIENT
    if is_first and names & _RECEIVES:
        return RECIPIENT
    if names & _SUFFERS:
        return None
    # A later role with the agent's tag is a stimulus, such as what somebody hates.
    if role.label == "ARG0" or (role.function == "PAG" and is_first):
        return AGENT
    if _IS_NO_PARTY.search(description):
        return None
    if thematic & {"recipient", "beneficiary"} or _IS_ADDRESSED.search(description):
        is_object = role.label == "ARG1" and not _IS_ADDRESSED.search(description)
        return PATIENT if is_object else RECIPIENT
    # VerbNet calls what is signed or searched a place, where PropBank sees that it is acted on.
    is_acted_on = role.label == "ARG1" and role.function == "PPT" and not is_first
    is_circumstance = thematic and thematic <= _CIRCUMSTANCES and not is_acted_on
    if role.function in _PLACES_AND_AMOUNTS or is_circumstance:
        return None
    if role.label != "ARG1":
        is_affected = thematic & {"patient", "theme", "co-patient", "experiencer"}
        return PATIENT if role.function == "PPT" and is_affected else None
    moves = _MOVES.search(description) or classes & _MOTION_CLASSES and "theme" in thematic
    if not moves:
        return PATIENT
    if is_first:  # Nothing else can be said to move it.
        return AGENT
    return PERSON_MOVER if "patient" in thematic else MOVER
