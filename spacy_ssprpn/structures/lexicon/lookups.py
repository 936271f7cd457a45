"""Words and rolesets are looked up here, in PropBank, VerbNet, WordNet and word clusters."""

from collections.abc import Iterator
from functools import cache, cached_property

from .lemmas import lemma_of, listed_lemma
from .tables import BUNDLED, Tables


class Lexicon(Tables):
    """A lexicon holds these tables. A list of words is one string, which loads much faster.

    core_roles    lemma -> the numbers of the roles in any of its rolesets, as in "012"
    descriptions  roleset -> role number -> description
    role_links    roleset -> "version class" of VerbNet -> role -> thematic role
    verb_classes  VerbNet class -> members
    wordnet_n, _v, _a, _r   lemma -> "synonyms|hypernyms"
    irregular     part of speech -> inflected form -> lemma
    clusters      list of clusters
    """

    NAMES = (
        *("core_roles", "descriptions", "role_links", "verb_classes", "irregular", "clusters"),
        *(f"wordnet_{pos}" for pos in "nvar"),
    )
    REMEDY = "Reinstall spacy-ssprpn, or save the pipeline again."

    def core_roles(self, roleset: str) -> frozenset[str] | None:
        """Return the core roles of all senses of the roleset's lemma, or None if it is unknown."""
        return core_labels(self.table("core_roles").get(lemma_of(roleset)))

    def describe_role(self, roleset: str, label: str) -> str | None:
        role = label.removeprefix("R-").removeprefix("C-").removeprefix("ARG")
        return self.table("descriptions").get(roleset, {}).get(role)

    def lemmatise(self, word: str, pos: str) -> str | None:
        """Return the WordNet lemma of a word, where `pos` is "n", "v", "a" or "r"."""
        lemmas, exceptions = self.table(f"wordnet_{pos}"), self.table("irregular")[pos]
        return listed_lemma(word.lower(), pos, lemmas, exceptions)

    def relatives(self, lemma: str, pos: str) -> tuple[list[str], list[str]]:
        """Return synonyms and hypernyms, those of the commonest sense first."""
        synonyms, hypernyms = self.table(f"wordnet_{pos}").get(lemma, "|").split("|")
        return synonyms.split(), hypernyms.split()

    def class_mates(self, verb: str) -> Iterator[str]:
        """Yield the other members of each VerbNet class that holds `verb`."""
        return (mate for group in self._classes.get(verb, ()) for mate in group if mate != verb)

    def cluster_mates(self, word: str) -> list[str]:
        return self._clusters.get(word.lower(), [])

    def role_map(self, substitute: str, original: str) -> dict[str, str | None] | None:
        """Translate one roleset's roles into another's, through a VerbNet class they share."""
        links = self.table("role_links")
        theirs, ours = links.get(substitute, {}), links.get(original, {})
        maps: list[dict[str, str | None]] = [{}]
        # Thematic roles are named differently in each VerbNet version, so the key holds both.
        for key in sorted(theirs.keys() & ours.keys()):
            role_of = {thematic: role for role, thematic in ours[key].items()}
            maps.append(
                {role: role_of[name] for role, name in theirs[key].items() if name in role_of}
            )
        translated = max(maps, key=len)
        if not translated:
            return None
        # A role that another has been renamed to cannot also keep its own name.
        return {role: None for role in translated.values() if role} | translated

    def is_linked(self, roleset: str) -> bool:
        return roleset in self.table("role_links")

    @cached_property
    def _classes(self) -> dict[str, list[list[str]]]:
        classes: dict[str, list[list[str]]] = {}
        for members in map(str.split, self.table("verb_classes").values()):
            for verb in members:
                classes.setdefault(verb, []).append(members)
        return classes

    @cached_property
    def _clusters(self) -> dict[str, list[str]]:
        return {word: group for group in map(str.split, self.table("clusters")) for word in group}


@cache
def bundled_lexicon() -> Lexicon:
    return Lexicon.from_folder(BUNDLED)


def empty_lexicon() -> Lexicon:
    """Return a lexicon for other languages, whose words match English only by accident."""
    tables: dict[str, dict] = {name: {} for name in Lexicon.NAMES}
    return Lexicon.from_tables(**tables | {"irregular": {pos: {} for pos in "nvar"}})


def describe_role(roleset: str, label: str) -> str | None:
    """Return PropBank's description of a numbered role: "looker" for gaze.01 and ARG0."""
    return bundled_lexicon().describe_role(roleset, label)


@cache
def core_labels(numbers: str | None) -> frozenset[str] | None:
    """Return the labels for an entry of `core_roles`, or None for a lemma without one."""
    # Any verb may have ARGA, the causer of an action, and few frame files list it.
    return None if numbers is None else frozenset(f"ARG{number}" for number in numbers + "A")
