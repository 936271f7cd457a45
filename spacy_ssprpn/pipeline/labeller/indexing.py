"""Builds the roleset index from training data and PropBank's frame files."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ...structures.frames import UNKNOWN_ROLESET
from ...structures.lexicon.core_roles import core_role_table
from ...structures.lexicon.frame_files import Roleset
from ...structures.lexicon.lemmas import lemma_of
from ...structures.sentences import Sentence
from .rolesets import MATCH_FEATURES, WORD_CLASSES, form_key, stem_of

_MIN_FEATURE_COUNT = 4


def build_index(sentences: Iterable[Sentence], inventory: Sequence[Roleset]) -> dict[str, Any]:
    """Return the tables of a `RolesetIndex`."""
    uses = _uses(sentences)
    counts = Counter[str]()
    lemmas = defaultdict(set)
    for (form, roleset), count in uses.items():
        counts[roleset] += count
        lemmas[form].add(re.split("[_ ]", stem_of(roleset))[0])
    # Senses from 91 on exist only in AMR.
    known = {r.id: r for r in inventory if r.id in counts or not re.search(r"\.9\d$", r.id)}
    described = {r: _describe(r, known.get(r)) for r in sorted({*counts, *known})}
    weights = Counter[str]()
    for roleset, features in described.items():
        weights.update(dict.fromkeys(features, counts[roleset]))
    frequent = sorted(name for name, count in weights.items() if count >= _MIN_FEATURE_COUNT)
    ids = {name: index for index, name in enumerate(frequent, len(MATCH_FEATURES))}
    return {
        "features": len(MATCH_FEATURES) + len(ids),
        "rolesets": {r: [ids[f] for f in names if f in ids] for r, names in described.items()},
        "aliases": _index_aliases(described, known),
        "lemmas": {form: sorted(found) for form, found in sorted(lemmas.items())},
        "core": _core_numbers(described, inventory),
    }


def extend_index(index: dict[str, Any], sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Return the index with the forms and rolesets of `sentences` added. Feature ids are kept."""
    rolesets, aliases, lemmas, core = (
        dict(index[name]) for name in ("rolesets", "aliases", "lemmas", "core")
    )
    features = index["features"]
    owners = Counter(feature for ids in rolesets.values() for feature in ids)
    for form, roleset in _uses(sentences):
        if roleset not in rolesets:
            core.pop(stem_of(roleset), None)
            for head, entries in _index_aliases([roleset], {}).items():
                aliases[head] = [*aliases.get(head, ()), *entries]
        lemma = re.split("[_ ]", stem_of(roleset))[0]
        lemmas[form] = sorted({*lemmas.get(form, ()), lemma})
        # Only a feature of its own lets a roleset learn what sets it apart from the other senses.
        own = rolesets.setdefault(roleset, [])
        has_rivals = len(aliases.get(lemma.lower(), ())) > 1
        if (has_rivals or not own) and all(owners[feature] > 1 for feature in own):
            rolesets[roleset], features = [*own, features], features + 1
    tables = {"rolesets": rolesets, "aliases": aliases, "lemmas": lemmas, "core": core}
    return tables | {"features": features}


def _uses(sentences: Iterable[Sentence]) -> Counter[tuple[str, str]]:
    """Count how often each form has each roleset."""
    return Counter(
        (form_key(sentence.words[frame.predicate]), frame.roleset)
        for sentence in sentences
        for frame in sentence.frames or ()
        if frame.roleset != UNKNOWN_ROLESET
    )


def _describe(name: str, roleset: Roleset | None) -> list[str]:
    features = [name, f"sense {name.rpartition('.')[2]}"]
    for role in roleset.roles if roleset else ():
        features.append(f"{role.label} {role.function}")
        for link in role.links[-1:]:
            features += [f"{role.label} as {link.role}", link.verb_class.split("-")[0] + " class"]
    return list(dict.fromkeys(features))


def _index_aliases(names: Iterable[str], known: dict[str, Roleset]) -> dict[str, list[list[str]]]:
    aliases: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for name in names:
        for text, pos in [(stem_of(name), ""), *(known[name].aliases if name in known else ())]:
            head, *rest = re.split("[_ ]", text.lower())
            key = (name, rest[0] if rest else "")
            classes = aliases[head].get(key, "") + pos
            aliases[head][key] = "".join(c for c in WORD_CLASSES if c in classes)
    return {
        head: [[name, classes, particle] for (name, particle), classes in entries.items()]
        for head, entries in sorted(aliases.items())
    }


def _core_numbers(names: Collection[str], inventory: Sequence[Roleset]) -> dict[str, str]:
    """Map each lemma to its role numbers. One with an undescribed sense gets no limit."""
    table = core_role_table(inventory)
    undescribed = set(map(stem_of, set(names) - {roleset.id for roleset in inventory}))
    return {stem_of(r): table[lemma_of(r)] for r in names if stem_of(r) not in undescribed}
