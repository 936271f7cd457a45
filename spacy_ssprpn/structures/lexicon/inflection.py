"""These rules give the forms of a lemma."""

import re

from .irregular import FORMS, prefixed

_BEFORE_ES = {"NNS": "([sx]|[cs]h)$", "VBZ": "([sxz]|[cs]h|[^aeiou]o)$"}
# One syllable that ends in one vowel and one consonant, which doubles: "stop", "quiz".
SHORT_SYLLABLE = re.compile(r"(s?qu|y?[^aeiouy]*)[aeiou][^aeiouwxy]")
# Longer verbs double where the last syllable is stressed, which spelling does not show.
_STRESSED_END = re.compile(
    r".*([^mi]mit|[dm]mit|(re|pre|de|in|con|trans)fer|cur|pel|trol|quip|gin|get|gret|gram|cel|deter)"
    r"(?<!cancel)(?<!parcel)(?<!target)(?<!budget)(?<!fidget)(?<!vomit)(?<!margin)"
)
# These only look like an irregular verb with a prefix.
_REGULAR = frozenset({"behave", "belie", "belay", "delay", "relay", "reprove", "disprove"})


def inflect(lemma: str, tag: str) -> str:
    """Return the form of a lower-case verb or regular noun for a Penn tag, in American spelling."""
    if tag.startswith("VB") and lemma not in _REGULAR:
        for prefix, verb in [("", lemma), *prefixed(lemma)]:
            if (verb, tag) in FORMS and (verb != "be" or not prefix):
                return prefix + FORMS[verb, tag]
    if tag in _BEFORE_ES:
        if re.search("(?<![aeou])y$", lemma):
            return lemma[:-1] + "ies"
        takes_es = re.search(_BEFORE_ES[tag], lemma)
        return lemma + ("es" if takes_es else "s")
    if tag == "VBG":
        if lemma.endswith("ie"):
            return lemma[:-2] + "ying"
        return re.sub("(?<=[^eoy])e$", "", _doubled(lemma)) + "ing"
    if tag in ("VBD", "VBN"):
        return re.sub("(?<=[^aeiou])y$", "i", _doubled(lemma)).removesuffix("e") + "ed"
    return lemma


def _doubled(verb: str) -> str:
    if re.search("[aeiou].*ic$", verb):
        return verb + "k"
    roots = [verb, *(root for _, root in prefixed(verb) if (root, "VBD") in FORMS)]
    doubles = any(map(SHORT_SYLLABLE.fullmatch, roots)) or _STRESSED_END.fullmatch(verb)
    return verb + verb[-1] if doubles else verb
