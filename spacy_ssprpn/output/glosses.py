"""What a role label means, in a few words."""

from ..lexicon.lookups import describe_role

_MODIFIERS = {
    "ADJ": "adjectival",
    "ADV": "adverbial",
    "CAU": "cause",
    "COM": "companion",
    "CXN": "construction",
    "DIR": "direction",
    "DIS": "discourse",
    "EXT": "extent",
    "GOL": "goal",
    "LOC": "place",
    "LVB": "light verb",
    "MNR": "manner",
    "MOD": "modal",
    "NEG": "negation",
    "PNC": "purpose",
    "PRD": "secondary predicate",
    "PRP": "purpose",
    "PRR": "predicating relation",
    "REC": "reciprocal",
    "TMP": "time",
}


def gloss(roleset: str, label: str) -> str | None:
    """Numbered roles are described by their roleset. Modifiers mean the same everywhere."""
    _, is_modifier, function = label.partition("ARGM-")
    return _MODIFIERS.get(function) if is_modifier else describe_role(roleset, label)
