"""Scores trees by EVALB's labelled F1, and by the sentence F1 of unsupervised parsing."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from statistics import fmean

from ..errors import AnnotationError
from ..structures.sentences import Sentence
from ..structures.trees import Bracket, Extent, Tree, right_binarise
from ..structures.words import is_punctuation
from .counts import Counts, pairs, quote, require_same_length

EVALB_PUNCTUATION = frozenset({",", ":", ".", "``", "''"})
PUNCTUATION = EVALB_PUNCTUATION | {"-LRB-", "-RRB-", "HYPH", "NFP", "#", "$"}
# These Penn tags are also given to marks, and the published protocols count those as words.
_PENN_WORD_TAG = re.compile(
    r"NNP?S?|VB[DGNPZ]?|(JJ|RB)[RS]?|(PRP|WP)\$?|[PW]?DT|WRB|-[LR][SC]B-"
    r"|ADD|AFX|CC|CD|CODE|EX|FW|GW|IN|LS|MD|POS|RP|SU|SYM|TO|UH|XX"
)
_OTHER_PUNCTUATION_TAG = re.compile(r"PU|PUN|PUNC|PUNCT|PONCT|\$[.,(\[]|\$.LRB.?", re.IGNORECASE)


@dataclass(frozen=True)
class SentenceF1:
    """Holds one F1 for each sentence with two or more words besides punctuation."""

    values: tuple[float, ...]

    @property
    def f1(self) -> float:
        return fmean(self.values) if self.values else 0.0


def evalb(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Counts:
    """Count labelled brackets as EVALB does with COLLINS.prm. Gold tags say what is punctuation."""
    return sum(evalb_by_sentence(gold, predicted), Counts())


def evalb_by_sentence(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> list[Counts]:
    counts = []
    for wanted, found in pairs(gold, predicted):
        require_same_length(wanted, found)
        kept = scored_words(wanted, EVALB_PUNCTUATION)
        counts.append(Counts.matching(_evalb_brackets(wanted, kept), _evalb_brackets(found, kept)))
    return counts


def score_functions(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Counts:
    """Count matching function tags, one by one, on the brackets that both trees have."""
    total = Counts()
    for pair in pairs(gold, predicted):
        wanted, found = map(tree_of, pair)
        if wanted.functions is not None and found.functions is not None:
            matched = {*wanted.brackets} & {*found.brackets}
            total += Counts.matching(_functions(wanted, matched), _functions(found, matched))
    return total


def _functions(tree: Tree, brackets: set[Bracket]) -> list[tuple[Bracket, str]]:
    tagged = zip(tree.brackets, tree.functions or (), strict=True)
    return [(bracket, tag) for bracket, tags in tagged if bracket in brackets for tag in tags]


def tag_accuracy(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> float:
    """Return the share of right tags among all words, punctuation included."""
    total = Counts()
    for wanted, found in pairs(gold, predicted):
        require_same_length(wanted, found)
        total += Counts.matching(enumerate(tree_of(wanted).tags), enumerate(tree_of(found).tags))
    return total.recall


def sentence_f1(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], binarised: bool = False
) -> SentenceF1:
    """Return each sentence's unlabelled F1, ignoring punctuation, single words and the root.

    A prediction covers either all the words or those that `without_punctuation` leaves.
    `binarised` right-binarises the gold tree, as the SS-PRPN paper does.
    """
    values = []
    for wanted, found in pairs(gold, predicted):
        kept = scored_words(wanted)
        length = sum(kept)
        if length < 2:
            continue
        found_tree = tree_of(found)
        if len(found) != length:
            require_same_length(wanted, found)
            found_tree = _keep_words(found_tree, kept)
        extents = _inner_extents(_keep_words(tree_of(wanted), kept))
        if binarised:
            extents = right_binarise(length, extents) - {(0, length)}
        counts = Counts.matching(extents, _inner_extents(found_tree))
        values.append(counts.f1 if counts.gold or counts.predicted else 1.0)
    return SentenceF1(tuple(values))


def without_punctuation(gold: Sentence) -> Sentence:
    """Return the words and the tree that `sentence_f1` scores. There may be no word left."""
    kept = scored_words(gold)
    return Sentence(tuple(compress(gold.words, kept)), _keep_words(tree_of(gold), kept))


def tree_of(sentence: Sentence) -> Tree:
    if sentence.tree is None:
        raise AnnotationError(f"cannot score {quote(sentence)}: it has no tree")
    return sentence.tree


def scored_words(gold: Sentence, deleted: frozenset[str] = PUNCTUATION) -> list[bool]:
    """Tell for each word if it is scored: not punctuation by a Penn tag, or else by its form."""
    return [
        tag not in deleted
        if tag in PUNCTUATION or _PENN_WORD_TAG.fullmatch(tag)
        else not (is_punctuation(word) or _OTHER_PUNCTUATION_TAG.fullmatch(tag))
        for word, tag in zip(gold.words, tree_of(gold).tags, strict=True)
    ]


def _keep_words(tree: Tree, kept: Sequence[bool]) -> Tree:
    offsets = [0, *accumulate(map(int, kept))]
    brackets = (
        Bracket(offsets[start], offsets[end], label)
        for start, end, label in tree.brackets
        if offsets[start] < offsets[end]
    )
    return Tree(tuple(compress(tree.tags, kept)), tuple(brackets))


def _evalb_brackets(sentence: Sentence, kept: Sequence[bool]) -> list[Bracket]:
    return [
        bracket._replace(label="ADVP") if bracket.label == "PRT" else bracket
        for bracket in _keep_words(tree_of(sentence), kept).brackets
    ]


def _inner_extents(tree: Tree) -> set[Extent]:
    return {(start, end) for start, end, _ in tree.brackets if 1 < end - start < len(tree)}
