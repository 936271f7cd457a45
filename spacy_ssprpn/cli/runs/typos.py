"""Finds the names in a query that look mistyped, and suggests what was meant."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.events.words import is_common_noun, labels_named, lemma, role_name
from ...annotations.patterns.patterns import compile_pattern
from ...annotations.readers.labels import ROLE, ROLESET, Label, did_you_mean, meant_label
from ...annotations.readers.penn import FUNCTIONS, PHRASES, TAGS
from ...annotations.readers.propositions import ROLES
from ...annotations.sentences import marked_sentences
from ...errors import PatternError, SettingError
from ...structures.lexicon.lemmas import lemma_of
from ...structures.lexicon.lookups import bundled_lexicon
from .queries import EventQuery, Query, TreeQuery

# The entity types of spaCy's English pipelines, since a saved Doc does not list its pipeline's.
_ENTITY_TYPES = """CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT
PERSON PRODUCT QUANTITY TIME WORK_OF_ART""".split()


class Typo(NamedTuple):
    """Describes a name that is a typo, unless it `occurs` in some Doc of the input.

    If it `is_certain`, the bundled models never give that name. Otherwise it is only unlikely.
    """

    message: str
    occurs: Callable[[Doc], object]
    is_certain: bool = True


def possible_typos(query: Query, nlp: Language | None) -> list[Typo]:
    """Return a query's doubtful names. `nlp` is the pipeline, if it analyses all of the input."""
    if isinstance(query, TreeQuery):
        return list(_label_typos(query))
    roles = dict.fromkeys(role for role, _ in (*query.words, *query.entities))
    found = [
        *map(_roleset_typo, query.rolesets),
        *map(_lemma_typo, query.lemmas),
        *(_role_typo(role, query) for role in roles),
        *(_entity_typo(label, nlp) for _, label in query.entities),
    ]
    return [typo for typo in found if typo]


def _roleset_typo(roleset: str) -> Typo | None:
    """Look a roleset up in PropBank, and suggest the senses of the verb that it seems to name."""
    known, name = bundled_lexicon().table("descriptions"), roleset.lower()
    if name in known:
        return None
    meant = meant_label(Label(ROLESET, name), re.split(r"[\W\d]", name)[0], known) or name
    verb = meant.rpartition(".")[0]
    senses = [meant] if meant in known else [each for each in known if each.startswith(f"{verb}.")]
    # The labeller gives sense 01 to a verb that PropBank lacks.
    is_certain = bool(senses) or not name.endswith(".01")
    message = f"--roleset: PropBank has no {roleset}{_suggest(senses) or did_you_mean(name, known)}"
    return Typo(message, EventQuery(rolesets=[roleset]).find, is_certain)


def _lemma_typo(word: str) -> Typo | None:
    """Check that a word is a known verb, noun or adjective, in its base form."""
    lexicon, occurs, key = bundled_lexicon(), EventQuery(lemmas=[word]).find, word.lower()
    lemmas = set(map(lemma_of, lexicon.table("descriptions")))
    if key in lemmas or key in lexicon.table("wordnet_v") and "_" not in key:
        return None
    if len(parts := re.split(r"[\s_.,|]+", key.strip())) > 1:
        message = f"--lemma takes one word; did you mean {parts[0]}? Repeat it for several"
        return Typo(message, occurs)
    if base := _base_form(key):
        # "meeting" is also a lemma of its own.
        is_certain = key.endswith("s") or not is_common_noun(key)
        return Typo(f"--lemma: {word} is an inflected form{_suggest([base])}", occurs, is_certain)
    if is_common_noun(key) or key in lexicon.table("wordnet_a"):
        return None
    hint = did_you_mean(key, lemmas)
    return Typo(f"--lemma: {word} is no known word{hint}", occurs, is_certain=False)


def _base_form(word: str) -> str | None:
    """Return the known verb or noun that a word is an inflection of, if there is one."""
    table = bundled_lexicon().table
    if word in table("wordnet_v"):
        return None
    forms = ((lemma(word, "VBD"), table("wordnet_v")), (lemma(word, "NNS"), table("wordnet_n")))
    return next((base for base, known in forms if base != word and base in known), None)


def _role_typo(role: str, query: EventQuery) -> Typo | None:
    """Look a role up among those of the query's rolesets, or of any roleset."""
    known = bundled_lexicon().table("descriptions")
    rolesets = [each.lower() for each in query.rolesets]
    if query.lemmas or query.classes or not rolesets or not all(each in known for each in rolesets):
        rolesets = list(known)
    if any(labels_named(roleset, role, [*ROLES]) for roleset in rolesets):
        return None
    described = (role_name(roleset, label) for roleset in rolesets for label in ROLES[:7])
    names = Counter(part.strip() for name in described if name for part in re.split("[,/]", name))
    usual = [name for name, count in names.items() if count > 2]
    usual += [*ROLES, *filter(None, (role_name("", label) for label in ROLES))]
    meant = meant_label(Label(ROLE, role), "", usual)
    hint = _suggest([meant]) if meant else did_you_mean(role, names)
    whose = "no roleset has" if len(rolesets) == len(known) else f"{', '.join(rolesets)} lacks"
    message = f"{whose} the role {role!r}{hint}"
    return Typo(message, EventQuery(words=[(role, "")]).find)


def _entity_typo(label: str, nlp: Language | None) -> Typo | None:
    """Refuse an entity type at once if the pipeline lists its types, and lacks this one."""
    own: list[str] = []
    for name, labels in nlp.pipe_labels.items() if nlp else ():
        own += labels if nlp and "doc.ents" in nlp.get_pipe_meta(name).assigns else []
    known = sorted(set(own)) or _ENTITY_TYPES
    if label.lower() in map(str.lower, known):
        return None
    starts = [each for each in known if label.upper().startswith(each[:3])]
    hint = did_you_mean(label, known) or _suggest(starts) or "."
    message = f"--entity: there is no type {label!r}{hint} The types are {', '.join(known)}"
    if own:
        raise SettingError(message)
    return Typo(message, lambda doc: any(each.label_.lower() == label.lower() for each in doc.ents))


def _label_typos(query: TreeQuery) -> Iterator[Typo]:
    """Yield a pattern's labels that the Penn Treebank lacks, as typos unless the input has them."""
    labels, functions = {*PHRASES, *TAGS}, set(FUNCTIONS)

    def problem() -> str | None:
        try:
            compile_pattern(query.pattern).check_labels(labels, functions)
        except PatternError as error:
            return str(error)
        return None

    def occurs(doc: Doc) -> bool:
        for tree in (sentence.tree for sentence in marked_sentences(doc[:])):
            labels.update(tree.tags, (bracket.label for bracket in tree.brackets))
            functions.update(*tree.functions or ())
        return not problem()

    if message := problem():
        yield Typo(message, occurs)
    # In other places, as in `S << NPP`, such a name could still be a word.
    for name in compile_pattern(query.pattern).literals:
        is_odd = name.isalpha() and (name.isupper() or name.upper() in PHRASES)
        if is_odd and name not in labels and (hint := did_you_mean(name, labels)):
            yield Typo(f"--tree: no label or word is {name}{hint}", TreeQuery(name).find, False)


def _suggest(names: list[str]) -> str:
    return f"; did you mean {' or '.join(names[:5])}?" if names else ""
