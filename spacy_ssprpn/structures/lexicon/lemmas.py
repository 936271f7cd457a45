"""These rules find the lemma of a word form."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from functools import cached_property

from .inflection import SHORT_SYLLABLE
from .irregular import FORMS, LEMMAS, irregular_lemma, prefixed

Endings = Iterable[tuple[str, str]]


def _silent_e(*endings: str) -> Endings:
    return [(ending, stem) for ending in endings for stem in ("e", "")]


# Endings and what replaces them in the lemma. Stored models depend on the order.
_S = (("s", ""), ("es", ""))
_ENDINGS: dict[str, Endings] = {
    "n": (("ies", "y"), *_S, ("men", "man")),
    "v": (("ies", "y"), ("ied", "y"), *_S, *_silent_e("ed", "ing")),
}
_ANY_ENDING = (
    *(("ies", "y"), ("ied", "y"), ("ier", "y"), ("iest", "y"), ("ying", "ie")),
    *(*_S, *_silent_e("ed", "ing", "er", "est")),
)
_LONGEST_ANALOGY = 6
_SHORTEST_ANALOGY = 3
# Where no known verb is like it, a stem with one of these ends has lost an "e".
_SILENT_E = re.compile(
    r"""( [cuv] | [^s]s | [^zt]z | [^gn]g | (ch|r)ang | eng | [^eot]ach | [^aeiouylrw]l
        | ([^aeiou]|qu) ([aiu][bdkr] | [iu][lmn] | o[bdk] | ap | am | ut | ot)
        | [^eo]at | y[lmpt] | ett
        )$""",
    re.VERBOSE,
)


def _strip(word: str, endings: Endings) -> list[str]:
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]


def lemma_of(roleset: str) -> str:
    """Return the verb of a roleset without its particles: "give" for "give_up.07"."""
    return roleset.rpartition(".")[0].partition("_")[0]


def stems(word: str) -> list[str]:
    """Return each base form that a lower-case word of any class may be a regular inflection of."""
    found = _strip(word, _ANY_ENDING)
    found += [stem[:-1] for stem in found if stem[-2:] == 2 * stem[-1:]]
    return [stem for stem in found if len(stem) > 1]


def listed_lemma(
    word: str, pos: str, lemmas: Container[str], exceptions: Mapping[str, str]
) -> str | None:
    """Look a word's lemma up in a dictionary with exceptions. `pos` is "n", "v", "a" or "r"."""
    options = [exceptions.get(word, word), word, *_strip(word, _ENDINGS.get(pos, ()))]
    return next((option for option in options if option in lemmas), None)


class VerbLemmatiser:
    """Lemmatises any verb. One that `verbs` lacks is spelt by analogy with them."""

    def __init__(self, verbs: Iterable[str]) -> None:
        self._verbs = frozenset(verbs) | {lemma for lemma, _ in FORMS}

    def __call__(self, word: str, tag: str = "") -> str:
        """Return the lemma. A Penn tag tells "to found a firm" from "they found it"."""
        word = word.lower()
        is_base = tag in ("VB", "VBP") or (word == "lay" and tag != "VBD")
        if is_base and word in self._verbs:
            return word
        if word in LEMMAS:
            return LEMMAS[word]
        readings = self._readings(word)
        # Lists of verbs hold some inflected forms too, so the word itself comes last.
        options = [word, *readings] if word.endswith(("eed", "s")) else [*readings, word]
        if known := [option for option in options if option in self._verbs]:
            return known[0]
        if tag == "VB":
            return word
        if irregular := irregular_lemma(word):
            return irregular
        for prefix, rest in prefixed(word):
            for reading in self._readings(rest):
                if reading in self._verbs and len(reading) > 3:
                    return prefix + reading
        return readings[0] if readings else word

    def _readings(self, word: str) -> list[str]:
        """Return the lemmas that regular spelling allows, the likeliest first."""
        match = re.fullmatch(r"(.*[aeiouy].*?)(ed|ing)|(.*[aeiouy].*?)es", word)
        if not match:
            return [word[:-1]] if re.fullmatch(r".+[^su]s", word) else []
        stem, ending = match[1] or match[3], match[2] or "es"
        if ending == "ing" and re.fullmatch("[^aeiou]y", stem):
            return [stem[0] + "ie", stem + "e"]
        if ending != "ing" and stem.endswith("i"):
            readings = [stem[:-1] + "y", stem + "e", stem]
            return readings if len(stem) > 2 else readings[1:]
        if ending == "es" and not re.search("([sxzo]|[cs]h)$", stem):
            return [stem + "e"]
        if stem.endswith("e"):
            is_bare = re.fullmatch("[^aeiouy]*eed|.*ceed", word)  # "need", "exceed"
            return [stem] if ending == "ing" else [word] * bool(is_bare) + [stem + "e"]
        if SHORT_SYLLABLE.fullmatch(stem):
            return [stem + "e", *[stem] * stem.endswith("s")]
        readings = [stem + "e", stem] if _SILENT_E.search(stem) else [stem, stem + "e"]
        if re.search(r"(?<![aeio])[aeiouy]([^aeiouy])\1$", stem):
            if stem[-1] in "flsz" and SHORT_SYLLABLE.fullmatch(stem[:-1]):
                return [stem, stem[:-1]]
            kept = re.search("(ss|ff|zz|[aiu]ll|ett)$", stem)
            readings.insert(1 if kept else 0, stem[:-1])
        elif re.search("[aeiou].*ick$", stem):
            readings.append(stem[:-1])
        return sorted(readings, key=lambda lemma: self._support(stem, lemma), reverse=True)

    def _support(self, stem: str, lemma: str) -> list[int]:
        """Count how many known verbs end as `lemma` does, from the longest ending down."""
        # The letter before the last vowel counts too, or "cached" would follow "reached".
        coda = len(re.split("[aeiouy]", stem)[-1])
        shortest = max(_SHORTEST_ANALOGY, coda + 2)
        starts = range(max(0, len(stem) - _LONGEST_ANALOGY), len(stem) - shortest + 1)
        return [self._endings[lemma[start:]] for start in starts]

    @cached_property
    def _endings(self) -> Counter[str]:
        sizes = range(_SHORTEST_ANALOGY, _LONGEST_ANALOGY + 2)
        return Counter(verb[-size:] for verb in self._verbs for size in sizes if size <= len(verb))
