"""Turns gold sentences into examples for spaCy's training loop, and scores its predictions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words

from ...annotations.corpus import read_corpus
from ...annotations.plain_data import make_doc, read_sentences
from ...errors import AnnotationError, InputError
from ...scoring.brackets import evalb, sentence_f1
from ...scoring.roles import score_roles
from ...structures.sentences import Sentence
from ..models.batching import TRAINING_WORDS


@registry.readers("spacy_ssprpn.Corpus.v1")
def corpus_reader(path: Path | None) -> Callable[[Language], Iterator[Example]]:
    """Read one example a sentence, on the gold tokens. spaCy's reader would tokenise again."""
    return partial(_read_examples, path)


def _read_examples(path: Path | None, nlp: Language) -> Iterator[Example]:
    if path is None:
        raise InputError("No corpus is set. Pass --paths.train and --paths.dev.")
    for sentence in read_corpus(path):
        yield make_example(nlp, sentence)


@registry.batchers("spacy_ssprpn.Batcher.v1")
def word_batcher(size: int | None) -> Callable[[Iterable[Example]], Iterable[list[Example]]]:
    """Return spaCy's batcher by word count, with our default size if `size` is None."""
    return partial(minibatch_by_words, size=size or TRAINING_WORDS, tolerance=0.2)


def make_example(nlp: Language, gold: Sentence) -> Example:
    return Example(make_doc(nlp.vocab, [Sentence(gold.words)]), make_doc(nlp.vocab, [gold]))


@dataclass(frozen=True)
class GoldCorpus:
    """Serves as `get_examples` for `nlp.initialize`. Our components read it without making Docs."""

    nlp: Language
    sentences: Sequence[Sentence]

    def __call__(self) -> Iterator[Example]:
        return (make_example(self.nlp, sentence) for sentence in self.sentences)


def score_trees(examples: Iterable[Example], **cfg: Any) -> dict[str, float | None]:
    gold, predicted = _aligned(examples, "tree")
    if not gold:
        return {"bracket_f": None, "bracket_sentence_f": None}
    unlabelled = sentence_f1(gold, predicted).f1
    return {"bracket_f": evalb(gold, predicted).f1, "bracket_sentence_f": unlabelled}


def score_frames(examples: Iterable[Example], **cfg: Any) -> dict[str, float | None]:
    gold, predicted = _aligned(examples, "frames")
    return {"role_f": score_roles(gold, predicted, end_to_end=True).f1 if gold else None}


def _aligned(examples: Iterable[Example], layer: str) -> tuple[list[Sentence], list[Sentence]]:
    """Return the gold sentences that have `layer`, and the predictions for them."""
    pairs = []
    for example in examples:
        gold = read_sentences(example.reference)
        if all(getattr(sentence, layer) is None for sentence in gold):
            continue
        predicted = read_sentences(example.predicted)
        if [s.words for s in gold] != [s.words for s in predicted]:
            raise AnnotationError(
                "Scoring needs the gold tokens and sentences. Use `spacy-ssprpn evaluate`, or "
                'the reader "spacy_ssprpn.Corpus.v1".'
            )
        pairs += [p for p in zip(gold, predicted, strict=True) if getattr(p[0], layer) is not None]
    return [gold for gold, _ in pairs], [predicted for _, predicted in pairs]
