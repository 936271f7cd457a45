"""Stores what ADUT knows about one base: its training data, its weak spots, and what helps it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from ..structures.lexicon.lemmas import lemma_of
from ..structures.lexicon.tables import BUNDLED, Tables
from ..structures.memo import Memo
from ..structures.sentences import Sentence

# Stands before and after a sentence. No word is empty, so it cannot clash with one.
BOUNDARY = ""
DISCOUNT = 0.75


class Profile(Tables):
    """Holds the tables that `adut fit` makes for one base.

    words    word -> count in training
    bigrams  word -> next word -> count, for pairs seen twice or more
    verbs    lemma -> {"count", "rolesets": roleset -> count, "forms": POS tag -> form}
    verb_f1  lemma -> the base's role F1 on held-out data, from 0 to 1
    rules    lemma -> learned rules
    tuning   the default "transformations", "min_doubt", the "gate" and the "pooling"
    """

    NAMES = ("words", "bigrams", "verbs", "verb_f1", "rules", "tuning")
    REMEDY = "Give a folder written by `spacy-ssprpn adut fit`."

    @classmethod
    def count(cls, sentences: Iterable[Sentence]) -> "Profile":
        """Count the words and word pairs of a corpus, and its verbs where it has POS tags."""
        bigrams: defaultdict[str, Counter[str]] = defaultdict(Counter)
        rolesets: defaultdict[str, Counter[str]] = defaultdict(Counter)
        forms: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for sentence in sentences:
            for word, following in _pairs(sentence.words):
                bigrams[word][following] += 1
            for frame in sentence.frames or ():
                tag = sentence.tree.tags[frame.predicate] if sentence.tree else ""
                if tag.startswith("VB") and frame.roleset:
                    lemma = lemma_of(frame.roleset)
                    rolesets[lemma][frame.roleset] += 1
                    forms[lemma][tag, sentence.words[frame.predicate].lower()] += 1
        return cls.from_tables(
            words={word: followers.total() for word, followers in bigrams.items()},
            bigrams={
                word: repeated
                for word, followers in bigrams.items()
                if (repeated := {other: n for other, n in followers.items() if n > 1})
            },
            verbs={
                lemma: {
                    "count": counts.total(),
                    "rolesets": counts,
                    # Reversed, so that the commonest form of each tag is the one that stays.
                    "forms": dict(pair for pair, _ in reversed(forms[lemma].most_common())),
                }
                for lemma, counts in rolesets.items()
            },
            verb_f1={},
            rules={},
            tuning={"transformations": [], "min_doubt": 0.0, "gate": {}, "pooling": {"mean": True}},
        )

    @cached_property
    def tuning(self) -> dict[str, Any]:
        return upgrade(self.table("tuning"))

    @property
    def verbs(self) -> Mapping[str, Any]:
        return self.table("verbs")

    def word_count(self, word: str) -> int:
        """Return how often a word was seen, in any letter case."""
        return self._folded_counts[word.lower()]

    def verb_count(self, lemma: str) -> int:
        return self.verbs[lemma]["count"] if lemma in self.verbs else 0

    def verb_form(self, lemma: str, tag: str) -> str | None:
        """Return the verb as the training data inflects it for a POS tag."""
        forms = self.verbs[lemma]["forms"]
        return forms.get(tag, lemma if tag in ("VB", "VBP") else None)

    def log_probability(self, words: Sequence[str]) -> float:
        """Score a sentence by a discounted bigram model of the training data: the paper's D_in."""
        return sum(map(self._log_probabilities.__getitem__, _pairs(words)))

    @cached_property
    def _log_probabilities(self) -> Memo[tuple[str, str], float]:
        return Memo(self._log_probability_of_pair)

    def _log_probability_of_pair(self, pair: tuple[str, str]) -> float:
        (word, following), counts, bigrams = pair, self.table("words"), self.table("bigrams")
        probability = (counts.get(following, 0) + 1) / self._smoothed_total
        if word in bigrams:
            kept = max(bigrams[word].get(following, 0) - DISCOUNT, 0)
            probability = (kept + self._freed_counts[word] * probability) / counts[word]
        return math.log(probability)

    @cached_property
    def _folded_counts(self) -> Counter[str]:
        folded: Counter[str] = Counter()
        for word, count in self.table("words").items():
            folded[word.lower()] += count
        return folded

    @cached_property
    def _smoothed_total(self) -> int:
        return sum(self.table("words").values()) + len(self.table("words")) + 1

    @cached_property
    def _freed_counts(self) -> dict[str, float]:
        """Return the count that is left to the unigram model after each word."""
        return {
            word: self.table("words")[word] - sum(followers.values()) + DISCOUNT * len(followers)
            for word, followers in self.table("bigrams").items()
        }


def upgrade(tuning: dict[str, Any]) -> dict[str, Any]:
    """Bring the tuning of an earlier format into today's shape."""
    if "pooling" not in tuning:  # Format 1 has no gate, and weights a mean by transformation.
        weights = {name: {"": weight} for name, weight in tuning.get("weights", {}).items()}
        return tuning | {"gate": {}, "pooling": {"mean": True, "weights": weights}}
    if trust := tuning["pooling"].get("trust"):  # Format 2 has one trust for all sentences.
        return tuning | {"pooling": tuning["pooling"] | {"trust_line": [trust]}}
    return tuning


def _pairs(words: Sequence[str]) -> Iterable[tuple[str, str]]:
    return zip((BOUNDARY, *words), (*words, BOUNDARY), strict=True)


@cache
def bundled_profile(has_scores: bool = True) -> Profile:
    """Return the profile of the bundled labeller, or the one for taggers that give no scores."""
    return Profile.from_folder(BUNDLED if has_scores else BUNDLED / "tags")
