"""Replaces words that the base has seldom or never seen."""

from collections.abc import Iterator
from dataclasses import replace

from ...structures.lexicon.inflection import inflect
from ...structures.lexicon.lemmas import lemma_of
from ..variants import Target, Variant

# The paper gives no cut-offs or caps. These are ours.
RARE_VERB_COUNT = 7
FREQUENT_VERB_COUNT = 15
WEAK_VERB_F1 = 0.6
KNOWN_WORD_COUNT = 3
MAX_SUBSTITUTES = 3

WORDNET_POS = {"NN": "n", "NNS": "n", "JJ": "a", "RB": "r"}


def replace_predicate(target: Target) -> Iterator[Variant]:
    """Swap a rare or weak verb for frequent relatives, in the same inflection."""
    profile, tag = target.profile, target.tree.tags[target.predicate]
    # A particle belongs to its verb alone: "give up" cannot become "offer up".
    if not tag.startswith("VB") or "_" in target.roleset:
        return
    word, lemma = target.words[target.predicate], lemma_of(target.roleset)
    if lemma not in profile.verbs:
        lemma = target.lexicon.lemmatise(word, "v") or lemma
    if profile.verb_count(lemma) >= RARE_VERB_COUNT and not _is_weak(target, lemma):
        return
    variants = [
        replace(target.replaced({target.predicate: _in_case_of(word, form)}), roles=roles)
        for verb, roles in _substitute_verbs(target, lemma).items()
        if (form := profile.verb_form(verb, tag))
    ]
    variants.sort(key=lambda variant: -profile.log_probability(variant.words))
    yield from variants[:MAX_SUBSTITUTES]


def _is_weak(target: Target, lemma: str) -> bool:
    return target.profile.table("verb_f1").get(lemma, 1.0) < WEAK_VERB_F1


def _substitute_verbs(target: Target, lemma: str) -> dict[str, dict[str, str | None]]:
    """Return usable verbs and their role maps, from VerbNet, else synonyms, else hypernyms."""
    lexicon, profile = target.lexicon, target.profile
    # A base may know no sense of a rare verb, and PropBank's first is the commonest.
    roleset = target.roleset if lexicon.is_linked(target.roleset) else f"{lemma}.01"
    for relatives in (lexicon.class_mates(lemma), *lexicon.relatives(lemma, "v")):
        maps = {}
        for verb in relatives:
            if profile.verb_count(verb) >= FREQUENT_VERB_COUNT and not _is_weak(target, verb):
                # The base will most likely read the substitute in its commonest sense.
                senses = profile.verbs[verb]["rolesets"]
                maps[verb] = lexicon.role_map(max(senses, key=senses.get), roleset)
        if maps:
            translated = {verb: roles for verb, roles in maps.items() if roles is not None}
            return translated or {verb: {} for verb in maps}
    return {}


def replace_unknown_words(target: Target) -> Iterator[Variant]:
    """Swap unseen nouns, adjectives and adverbs for known relatives, all in one variant."""
    substitutes = {
        position: found
        for position, (word, tag) in enumerate(zip(target.words, target.tree.tags, strict=True))
        if tag in WORDNET_POS and position != target.predicate
        if not target.profile.word_count(word) and (found := _known_relatives(target, word, tag))
    }
    for rank in range(min(MAX_SUBSTITUTES, max(map(len, substitutes.values()), default=0))):
        yield target.replaced(
            {
                position: _in_case_of(target.words[position], found[rank % len(found)])
                for position, found in substitutes.items()
            }
        )


def _known_relatives(target: Target, word: str, tag: str) -> list[str]:
    lexicon, pos = target.lexicon, WORDNET_POS[tag]
    synonyms, hypernyms = lexicon.relatives(lexicon.lemmatise(word, pos) or "", pos)
    # A cluster mixes parts of speech, so WordNet must list a member under the word's own.
    mates = [lexicon.lemmatise(mate, pos) for mate in lexicon.cluster_mates(word)]
    lemmas = dict.fromkeys(filter(None, (*synonyms, *hypernyms, *mates)))
    # A wrong plural does no harm: the training data will not have it.
    forms = (inflect(lemma, tag) for lemma in lemmas)
    return [form for form in forms if target.profile.word_count(form) >= KNOWN_WORD_COUNT]


def _in_case_of(model: str, word: str) -> str:
    return word.capitalize() if model[:1].isupper() else word
