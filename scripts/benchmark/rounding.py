"""Measures what the int8 products cost the default model in accuracy."""

from collections.abc import Iterator
from pathlib import Path

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.pipeline.loading import load_pipeline
from spacy_ssprpn.scoring.brackets import evalb
from spacy_ssprpn.scoring.roles import score_roles
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.models import weights_in

from .probes import HELD_TO_AVX2, can_hold_to_avx2, describe_kernels, print_in_new_process


def print_rounding(corpus: Path) -> None:
    if not _annotated(str(corpus)):
        raise InputError(f"{corpus}: no sentence has both a tree and frames.")
    for in_float32 in True, False:
        print_in_new_process(scores, str(corpus), in_float32)
    if can_hold_to_avx2():
        print_in_new_process(scores, str(corpus), False, variables=HELD_TO_AVX2)


def _annotated(corpus: str) -> list[Sentence]:
    return [s for s in read_corpus(Path(corpus)) if s.tree and s.frames is not None]


def scores(corpus: str, in_float32: bool) -> Iterator[str]:
    nlp = load_pipeline(device="cpu")
    parser, labeller = (weights.get() for weights in weights_in(nlp))
    if in_float32:
        parser.encoder = labeller.encoder = parser.encoder.trainable_copy()
    gold = _annotated(corpus)
    words = [sentence.words for sentence in gold]
    states = parser.eval().encode(words)
    trees = parser.parse(words, states=states)
    asked = zip(words, trees, states, strict=True)
    frames = labeller.eval().frames([Query(each, None, t.tags, known) for each, t, known in asked])
    found = [Sentence(w, tree=t, frames=f) for w, t, f in zip(words, trees, frames, strict=True)]
    yield (
        f"{'float32' if in_float32 else describe_kernels()}: {len(gold)} sentences, "
        f"labelled bracket F1 {100 * evalb(gold, found).f1:.2f}, "
        f"role F1 {100 * score_roles(gold, found, end_to_end=True).f1:.2f}"
    )
