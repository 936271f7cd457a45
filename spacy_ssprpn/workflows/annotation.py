"""From passages through a pipeline to results, holding one batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import SettingError
from ..inputs.passages import Passage
from ..output.pictures import Explain
from ..output.writers import Result
from ..pipelines import ADUT, pipes_made_by

BATCH_CHARACTERS = 20_000


def annotate_batches(
    nlp: Language, passages: Iterable[Sequence[Passage]], explain: bool
) -> Iterator[Result]:
    names = pipes_made_by(nlp, ADUT)
    if explain and not names:
        raise SettingError(f"--explain needs a pipeline with {ADUT}")
    for batch in passages:
        docs = nlp.pipe([passage.make_doc(nlp) for passage in batch])
        for passage, doc in zip(batch, docs, strict=True):
            yield Result(
                passage, doc, _explainer(nlp.get_pipe(names[-1]), doc) if explain else None
            )


def _explainer(adut: Any, doc: Doc) -> Explain:
    explanations = adut.explain_all(doc)
    return lambda frame: explanations[frame.predicate.i]


def with_progress(results: Iterable[Result], advance: Callable[[int], object]) -> Iterator[Result]:
    for result in results:
        yield result
        advance(len(result.doc))
