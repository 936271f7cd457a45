"""Scores a pipeline on a corpus, with the corpus's own tokens and sentences."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.plain_data import make_doc, read_sentences
from ..errors import InputError
from ..scoring.brackets import evalb, score_functions, sentence_f1, tag_accuracy
from ..scoring.calibration import calibration_error, outcomes
from ..scoring.roles import roleset_accuracy, score_predicates, score_roles
from ..structures.sentences import Sentence


def evaluate_pipeline(
    nlp: Language, documents: Sequence[Sequence[Sentence]], verbs_only: bool = False
) -> dict[str, float]:
    """Return percentages for the trees and frames that both the corpus and the pipeline have."""
    bare = (make_doc(nlp.vocab, [Sentence(s.words) for s in document]) for document in documents)
    docs = list(nlp.pipe(bare))
    gold = [sentence for document in documents for sentence in document]
    scores: dict[str, float] = {}
    wanted, found = _with_layer("tree", gold, docs)
    if wanted:
        scores |= {
            "labelled bracket F1 (EVALB)": evalb(wanted, found).f1,
            "unlabelled sentence F1, n-ary gold": sentence_f1(wanted, found).f1,
            "unlabelled sentence F1, binarised gold": sentence_f1(wanted, found, True).f1,
            "tag accuracy": tag_accuracy(wanted, found),
        }
        if (functions := score_functions(wanted, found)).gold:
            scores["function tag F1, matched brackets"] = functions.f1
    wanted, found = _with_layer("frames", gold, docs)
    if wanted:
        scores |= {
            "role F1, end to end": score_roles(wanted, found, True, verbs_only).f1,
            "predicate F1": score_predicates(wanted, found, verbs_only).f1,
            "calibration error of argument scores": calibration_error(outcomes(wanted, found)),
        }
        labeller: Any = [pipe for _, pipe in nlp.pipeline if hasattr(pipe, "frames_for")][-1]
        for doc, document in zip(docs, documents, strict=True):
            labeller.frames_for(doc, _gold_predicates(document))
        wanted, found = _with_layer("frames", gold, docs)
        scores |= {
            "role F1, predicates given": score_roles(wanted, found, False, verbs_only).f1,
            "roleset accuracy, predicates given": roleset_accuracy(wanted, found, verbs_only),
        }
    if not scores:
        raise InputError("Nothing to score: the corpus has no trees or frames of the pipeline's.")
    return {name: round(100 * value, 2) for name, value in scores.items()}


def _gold_predicates(document: Sequence[Sentence]) -> list[int]:
    starts = accumulate(map(len, document), initial=0)
    return [
        start + frame.predicate
        for start, sentence in zip(starts, document, strict=False)
        for frame in sentence.frames or ()
    ]


def _with_layer(
    layer: str, gold: Sequence[Sentence], docs: Sequence[Doc]
) -> tuple[list[Sentence], list[Sentence]]:
    predicted = [sentence for doc in docs for sentence in read_sentences(doc)]
    pairs = [
        pair
        for pair in zip(gold, predicted, strict=True)
        if all(getattr(sentence, layer) is not None for sentence in pair)
    ]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
