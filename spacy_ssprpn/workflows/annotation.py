"""From passages through a pipeline to results, holding one batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from spacy.language import Language

from ..inputs.passages import Passage
from ..output.pictures import Explain
from ..output.writers import Result

BATCH_CHARACTERS = 20_000


def annotate_batches(
    nlp: Language, passages: Iterable[Sequence[Passage]], explain: Explain | None
) -> Iterator[Result]:
    for batch in passages:
        docs = nlp.pipe([passage.make_doc(nlp) for passage in batch])
        for passage, doc in zip(batch, docs, strict=True):
            yield Result(passage, doc, explain)


def with_progress(results: Iterable[Result], advance: Callable[[int], object]) -> Iterator[Result]:
    for result in results:
        yield result
        advance(len(result.doc))
