"""What the rules look up in PropBank, VerbNet and WordNet. Each table loads on first use."""

from functools import cache, lru_cache

from ...structures.lexicon.lemmas import VerbLemmatiser, lemma_of
from ...structures.lexicon.lookups import bundled_lexicon
from ..phrases.syntax import VERBS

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
    return label.removeprefix("R-").removeprefix("C-")


def role_name(roleset: str, label: str) -> str | None:
    """Numbered roles are described by their roleset. Modifiers mean the same everywhere."""
    _, is_modifier, function = label.partition("ARGM-")
    if is_modifier:
        return _MODIFIERS.get(function)
    description = bundled_lexicon().describe_role(roleset, label)
    return description and description.lower()


def labels_named(roleset: str, name: str, labels: list[str]) -> list[str]:
    """Which of `labels` a user means by a label, a role's name, a part of one, or VerbNet's."""
    wanted = name.strip().lower()
    if base_label(wanted.upper()).startswith("ARG") and " " not in wanted:
        return [label for label in labels if label == base_label(wanted.upper())]
    named = [label for label in labels if wanted in _aliases(roleset, label)]
    if named:
        return named
    links = bundled_lexicon().table("role_links").get(roleset, {}).values()
    return [label for label in labels if any(link.get(label) == wanted for link in links)]


def _aliases(roleset: str, label: str) -> list[str]:
    name = role_name(roleset, label) or ""
    return [name, *(part.strip() for part in name.replace("/", ",").split(","))] if name else []


def is_verbnet_class(name: str) -> bool:
    linked = (key for links in bundled_lexicon().table("role_links").values() for key in links)
    return any(_is_class(key, name) for key in (*bundled_lexicon().table("verb_classes"), *linked))


@lru_cache(maxsize=20_000)
def is_in_class(roleset: str, name: str) -> bool:
    """By PropBank's links from this sense. A sense without any goes by its verb."""
    lexicon = bundled_lexicon()
    if links := lexicon.table("role_links").get(roleset):
        return any(_is_class(key, name) for key in links)
    classes = (key for key in lexicon.table("verb_classes") if _is_class(key, name))
    return lemma_of(roleset) in class_members(*classes)


def _is_class(key: str, name: str) -> bool:
    """ "get-13.5.1", "get" and "13.5.1" all name "get-13.5.1" and its subclasses."""
    whole, wanted = key.split()[-1], name.lower()
    return f"{whole}-".startswith(f"{wanted}-") or f"-{wanted}-" in f"{whole}-" and "." in wanted


@cache
def class_members(*names: str) -> frozenset[str]:
    classes = bundled_lexicon().table("verb_classes")
    return frozenset(verb for name in names for verb in classes[name].split())


@lru_cache(maxsize=20_000)
def lemma(word: str, tag: str) -> str:
    if tag in VERBS:
        return "be" if word == "ai" else _verb_lemmatiser()(word, tag)
    if tag in ("NNS", "NNPS"):
        return _singular(word)
    return word


def is_common_noun(word: str) -> bool:
    return bundled_lexicon().lemmatise(word, "n") is not None


def _singular(plural: str) -> str:
    """WordNet lists some plurals, such as "talks", as nouns of their own."""
    lexicon = bundled_lexicon()
    found = lexicon.lemmatise(plural, "n") or plural
    if found == plural and plural.endswith("s") and plural[:-1] in lexicon.table("wordnet_n"):
        return plural[:-1]
    return found


@cache
def _verb_lemmatiser() -> VerbLemmatiser:
    return VerbLemmatiser(bundled_lexicon().table("wordnet_v"))
