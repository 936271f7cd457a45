"""What the int8 products cost in accuracy, for the bundled parser and the bare labeller."""

from collections.abc import Iterator
from pathlib import Path

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.errors import InputError
from spacy_ssprpn.pipeline.models.bundled import ENGLISH, load_labeller
from spacy_ssprpn.pipeline.models.states import States
from spacy_ssprpn.pipeline.models.storage import Folder
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.scoring.brackets import evalb
from spacy_ssprpn.scoring.roles import score_roles
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.sentences import Sentence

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
    parser, labeller = Parser.from_files(Folder(ENGLISH)), load_labeller()
    encoder = parser.encoder.trainable_copy().eval() if in_float32 else parser.encoder
    parser.encoder = labeller.encoder = encoder
    gold = _annotated(corpus)
    words = [tuple(sentence.words) for sentence in gold]
    states: States = {}
    trees = parser.parse(words, keep=states)
    tags = {each: tree.tags for each, tree in zip(words, trees, strict=True)}
    frames = labeller.frames([Query(each) for each in words], states, tags)
    found = [Sentence(w, tree=t, frames=f) for w, t, f in zip(words, trees, frames, strict=True)]
    yield (
        f"{'float32' if in_float32 else describe_kernels()}: {len(gold)} sentences, "
        f"labelled bracket F1 {100 * evalb(gold, found).f1:.2f}, "
        f"role F1 {100 * score_roles(gold, found, end_to_end=True).f1:.2f}"
    )
