"""This module makes sentences in other languages, which get a flat tree and no frames."""

import random
import re
from collections.abc import Iterator, Sequence
from importlib import import_module

from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import UNLABELLED, Bracket, Tree

FOREIGN_TAG = "FW"
MAX_WORDS = 16
MIN_WORDS = 3

# spaCy has a few sentences and the function words of each of these.
_LANGUAGES = """
    de de de fr fr fr es es es it it pt pt nl sv da nb fi pl cs ro hu tr ca hr sl lt tl ru uk el
    ar he hi ko
    """.split()
_WORD = re.compile(r"\w+(?:['’-]\w+)*|\S")


def foreign_sentences(texts: Sequence[str], count: int, seed: int = 0) -> Iterator[Sentence]:
    """Yield foreign sentences. A third are from `texts`, and the rest are random words."""
    from spacy.lang.en.stop_words import STOP_WORDS

    chance = random.Random(seed)
    long_words = sorted({w for text in texts for w in text.split() if len(w) > 5 and w.isalpha()})
    long_words = [word for word in long_words if word.islower()]
    for index in range(count):
        if index % 3 == 0:
            words = _WORD.findall(chance.choice(texts))
        else:
            language = chance.choice(_LANGUAGES)
            common = sorted(import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS)
            common = [w for w in common if w.isalpha() and (len(w) < 3 or w not in STOP_WORDS)]
            short = [word for word in common if len(word) <= 4] or common
            kinds = chance.choices([short, common, _example_words(language) or long_words], k=20)
            words = [chance.choice(kind) for kind in kinds]
            words[0] = words[0].capitalize()
        words = words[: chance.randint(MIN_WORDS, MAX_WORDS)]
        if len(words) >= MIN_WORDS:
            yield flat_sentence([*words, *chance.choice([".", ".", ".", "?", "!", ""])])


def _example_words(language: str) -> list[str]:
    try:
        sentences = import_module(f"spacy.lang.{language}.examples").sentences
    except ModuleNotFoundError:
        return []
    return [word for text in sentences for word in _WORD.findall(text)[1:-1]]


def flat_sentence(words: Sequence[str]) -> Sentence:
    """Return the words under one `X`, tagged as foreign words or punctuation."""
    tags = (FOREIGN_TAG if word[0].isalnum() else "." if word in ".?!" else "," for word in words)
    return Sentence(tuple(words), Tree(tuple(tags), (Bracket(0, len(words), UNLABELLED),)), ())
