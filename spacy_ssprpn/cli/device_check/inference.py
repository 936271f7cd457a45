"""The bundled pipeline on a device."""

from collections.abc import Iterator, Sequence
from functools import partial

from spacy.language import Language

from ...annotations.store import make_doc, read_sentences
from ...pipeline.encoders.base import Words
from ...pipeline.loading import keep_only_trees, load_pipeline
from ...scoring.brackets import evalb
from ...scoring.roles import score_roles
from ...structures.sentences import Sentence
from .trial import Difference, Finding, Trial

# The CPU rounds to int8 and a GPU to half precision, so close decisions come out either way.
LIMIT = 0.04
_DOC_SENTENCES = 20


def check_inference(trial: Trial) -> Iterator[Finding]:
    sample = trial.sentences[: trial.compared]
    wanted = analyse(load_pipeline(device="cpu"), sample)
    with trial.tested_path():
        found = analyse(load_pipeline(device=str(trial.device)), sample)
    yield Difference("trees, 1 - F1", 1 - evalb(wanted, found).f1, LIMIT)
    yield Difference("roles, 1 - F1", 1 - score_roles(wanted, found, end_to_end=True).f1, LIMIT)

    nlp = load_pipeline(device=str(trial.device))
    yield f"inference, both components: {_speed(trial, nlp):,.0f} words/s"
    yield f"inference, parser: {_speed(trial, keep_only_trees(nlp)):,.0f} words/s"


def analyse(nlp: Language, sentences: Sequence[Words]) -> list[Sentence]:
    docs = (
        make_doc(nlp.vocab, map(Sentence, map(tuple, group))) for group in _documents(sentences)
    )
    return [sentence for doc in nlp.pipe(docs) for sentence in read_sentences(doc)]


def run_on_text(nlp: Language, sentences: Sequence[Words]) -> int:
    """Raw text in, so tokenising and finding sentences count. Returns the number of tokens."""
    texts = (" ".join(map(" ".join, group)) for group in _documents(sentences))
    return sum(map(len, nlp.pipe(texts)))


def _documents(sentences: Sequence[Words]) -> Iterator[Sequence[Words]]:
    return (sentences[k : k + _DOC_SENTENCES] for k in range(0, len(sentences), _DOC_SENTENCES))


def _speed(trial: Trial, nlp: Language) -> float:
    """The faster of two passes, after one that warms up."""
    run = partial(run_on_text, nlp, trial.sentences)
    return run() / min(trial.seconds(run) for _ in range(2))
