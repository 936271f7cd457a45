"""Looks words and roles up in PropBank, VerbNet and WordNet for the event rules."""

from functools import cache, lru_cache

from ...structures.lexicon.lemmas import VerbLemmatiser, lemma_of
from ...structures.lexicon.lookups import bundled_lexicon
from ..phrases.syntax import VERBS

Names = tuple[tuple[str, str], ...]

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


def base_label(label: str) -> str:
    """Return a role's label without its `R-` (reference) or `C-` (continuation) prefix."""
    return label.removeprefix("R-").removeprefix("C-")


def role_name(roleset: str, label: str, names: Names = ()) -> str | None:
    """Return a role's name, such as "buyer" or "time". `names` are those that a user gave.

    A sense that PropBank lacks takes the names of its lemma's first sense that has the role.
    """
    if given := dict(names).get(base_label(label)):
        return given
    _, is_modifier, function = label.partition("ARGM-")
    if is_modifier:
        return _MODIFIERS.get(function)
    lexicon, (stem, _, number) = bundled_lexicon(), roleset.rpartition(".")
    is_new = number.isdigit() and roleset not in lexicon.table("descriptions")
    senses = (f"{stem}.{sense:02}" for sense in range(1, 100)) if is_new else [roleset]
    description = next(filter(None, (lexicon.describe_role(s, label) for s in senses)), None)
    return description and description.lower()


def labels_named(roleset: str, name: str, labels: list[str], names: Names = ()) -> list[str]:
    """Return the `labels` that `name` fits as a label, (part of) a role name, or VerbNet role."""
    wanted = name.strip().lower()
    if base_label(wanted.upper()).startswith("ARG") and " " not in wanted:
        return [label for label in labels if label == base_label(wanted.upper())]
    named = [label for label in labels if wanted in _aliases(role_name(roleset, label, names))]
    if named:
        return named
    links = bundled_lexicon().table("role_links").get(roleset, {}).values()
    return [label for label in labels if any(link.get(label) == wanted for link in links)]


def _aliases(name: str | None) -> list[str]:
    name = (name or "").lower()
    return [name, *(part.strip() for part in name.replace("/", ",").split(","))] if name else []


def is_verbnet_class(name: str) -> bool:
    """Tell whether VerbNet has a class of this name or number."""
    linked = (key for links in bundled_lexicon().table("role_links").values() for key in links)
    return any(_is_class(key, name) for key in (*bundled_lexicon().table("verb_classes"), *linked))


@lru_cache(maxsize=20_000)
def is_in_class(roleset: str, name: str) -> bool:
    """Tell whether a sense is in a VerbNet class. A sense without links goes by its verb."""
    lexicon = bundled_lexicon()
    if links := lexicon.table("role_links").get(roleset):
        return any(_is_class(key, name) for key in links)
    classes = (key for key in lexicon.table("verb_classes") if _is_class(key, name))
    return lemma_of(roleset) in class_members(*classes)


def _is_class(key: str, name: str) -> bool:
    """Tell whether a name such as "get-13.5.1", "get" or "13.5.1" covers a class or subclass."""
    whole, wanted = key.split()[-1], name.lower()
    return f"{whole}-".startswith(f"{wanted}-") or f"-{wanted}-" in f"{whole}-" and "." in wanted


@cache
def class_members(*names: str) -> frozenset[str]:
    """Return the verbs of these VerbNet classes."""
    classes = bundled_lexicon().table("verb_classes")
    return frozenset(verb for name in names for verb in classes[name].split())


@lru_cache(maxsize=20_000)
def lemma(word: str, tag: str) -> str:
    """Return the lemma of a lower-case verb or noun, and any other word as it is."""
    if tag in VERBS:
        return "be" if word == "ai" else _verb_lemmatiser()(word, tag)
    if tag in ("NNS", "NNPS"):
        return _singular(word)
    return word


def is_common_noun(word: str) -> bool:
    """Tell whether WordNet has the word as a noun that is not a name."""
    return bundled_lexicon().lemmatise(word, "n") is not None


def _singular(plural: str) -> str:
    """Return a noun's singular, even where WordNet lists the plural itself, like "talks"."""
    lexicon = bundled_lexicon()
    found = lexicon.lemmatise(plural, "n") or plural
    if found == plural and plural.endswith("s") and plural[:-1] in lexicon.table("wordnet_n"):
        return plural[:-1]
    return found


@cache
def _verb_lemmatiser() -> VerbLemmatiser:
    return VerbLemmatiser(bundled_lexicon().table("wordnet_v"))
