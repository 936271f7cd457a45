"""Scores a model's roles and trees in other languages, on gold tokens and with the verbs given."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.loading import load_pipeline
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.scoring.brackets import sentence_f1
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.scoring.roles import score_roles
from spacy_ssprpn.structures.frames import Frame, Query
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.models import weights_in
from spacy_ssprpn.training.reporting import relabelled

from .gold import HeadRoles, read_ancora, read_propositions, trimmed

_ROLE_SENTENCES, _TREE_SENTENCES = 400, 600
_TREEBANKS = ("id", "is", "ja")
_NOT_IN_ANCORA = ("R-", "ARGM-NEG", "ARGM-MOD", "ARGM-DIS")


def measure(model: str, roles: Path, corpus: Path, split: str) -> Iterator[str]:
    """Yield a line for each corpus that the two folders hold, and one for the speed."""
    nlp = load_pipeline(model, "cpu", "xx")
    parser, labeller = (weights.ready() for weights in weights_in(nlp))
    texts: list[str] = []
    for path in sorted(roles.glob(f"UP_*/*-up-{split}.conllup")):
        (words,) = roles.glob(f"UD_*/{path.stem.replace('-up-', '-ud-')}.conllu")
        gold = list(islice(read_propositions(path, words), _ROLE_SENTENCES))
        texts += [" ".join(each.words) for each in gold[:: len(gold) // 40 or 1]]
        yield f"{path.stem}: agreement with silver heads {_percent(score_heads(labeller, gold))}"
    for folder in roles.glob("ancora*"):
        sentences = list(read_ancora(folder, first_file=0 if split == "dev" else 20))
        yield f"{folder.name}: gold spans {_percent(score_spans(labeller, sentences))}"
    for path in filter(Path.exists, (corpus / f"{lang}-{split}.spacy" for lang in _TREEBANKS)):
        sentences = list(islice(read_corpus(path), _TREE_SENTENCES))
        yield f"{path.stem}: unlabelled sentence F1 {100 * score_trees(parser, sentences):.1f}"
    began = time.process_time()
    count = sum(map(len, nlp.pipe(texts)))
    yield f"trees and roles: {count / (time.process_time() - began):,.0f} words a processor second"


def score_heads(labeller: Labeller, gold: Sequence[HeadRoles]) -> Counts:
    """Count the pairs of a head word and a label that the labeller shares with the corpus."""
    answers = labeller.frames([Query(each.words, tuple(each.roles)) for each in gold])
    total = Counts()
    for sentence, frames in zip(gold, answers, strict=True):
        for frame in frames:
            found = [(sentence.head_of(a.start, a.end), a.label) for a in frame.arguments]
            total += Counts.matching(sentence.roles[frame.predicate], found)
    return total


def score_spans(labeller: Labeller, gold: Sequence[Sentence]) -> Counts:
    """Count exact spans and labels, leaving out the predicted labels that AnCora lacks.

    Predicted spans lose the punctuation at their edges, as the gold ones have.
    """

    def comparable(frame: Frame, words: Sequence[str]) -> Frame:
        known = (each for each in frame.arguments if not each.label.startswith(_NOT_IN_ANCORA))
        kept = (trimmed(words, range(each.start, each.end), each.label) for each in known)
        return replace(frame, arguments=tuple(filter(None, kept)))

    answers = relabelled(labeller, gold)
    kept = [
        replace(s, frames=tuple(comparable(f, s.words) for f in s.frames or ())) for s in answers
    ]
    return score_roles(gold, kept)


def score_trees(parser: Parser, gold: Sequence[Sentence]) -> float:
    """Return the mean unlabelled F1 of a sentence's brackets."""
    trees = zip(gold, parser.parse([each.words for each in gold]), strict=True)
    return sentence_f1(gold, [Sentence(each.words, tree) for each, tree in trees]).f1


def _percent(counts: Counts) -> str:
    return f"{100 * counts.f1:.1f} (P {100 * counts.precision:.1f}, R {100 * counts.recall:.1f})"
