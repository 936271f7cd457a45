"""From passages through a pipeline to pieces of output, one batch at a time, in any process."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.notation import TreeStyle
from ...errors import SettingError
from ...output.pictures import Explain
from ...output.writers import Result, Writer, choose_writer
from ...pipeline.components.runtime import release_free_memory
from ...pipeline.inputs.passages import Passage
from ...pipeline.loading import ADUT, keep_only_trees, load_pipeline, pipes_made_by

# spaCy remembers every word that it meets, so a pipeline is loaded anew after this many.
MOST_STRINGS = 1_000_000


@dataclass(frozen=True)
class Annotation:
    """What to make of a text. It is plain data, so another process can take it up."""

    format: str
    model: str | None = None
    device: str | None = None
    explain: bool = False
    style: TreeStyle = TreeStyle()
    delimiter: str = "\t"

    @property
    def writer(self) -> Writer:
        return choose_writer(self.format, self.style, self.delimiter)


class Batch(NamedTuple):
    """`output` numbers the output that it is for, where `first` passages come before it."""

    output: int
    first: int
    passages: Sequence[Passage]


class Piece(NamedTuple):
    output: int
    content: bytes
    tokens: int


class Annotator:
    """A piece depends on its batch alone, so it is the same whichever worker makes it."""

    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        # The process is the command's own. Each full pass of the collector would search torch's
        # and spaCy's modules, and make a forked worker copy them.
        gc.freeze()

    @cached_property
    def nlp(self) -> Language:
        nlp = load_pipeline(self.annotation.model, self.annotation.device)
        return keep_only_trees(nlp) if self.annotation.format == "brackets" else nlp

    def __call__(self, batch: Batch) -> Piece:
        found = annotate_batches(self.nlp, [batch.passages], self.annotation.explain)
        results = [each._replace(number=k) for k, each in enumerate(found, batch.first)]
        content = b"".join(self.annotation.writer.render(results))
        if len(self.nlp.vocab.strings) > MOST_STRINGS:
            del self.nlp
        release_free_memory()
        return Piece(batch.output, content, sum(len(each.doc) for each in results))

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the settings travel, and a process that is sent them again keeps its pipeline."""
        return _annotator_of_this_process, (self.annotation,)


@lru_cache(maxsize=1)
def _annotator_of_this_process(annotation: Annotation) -> Annotator:
    return Annotator(annotation)


def annotate_batches(
    nlp: Language, passages: Iterable[Sequence[Passage]], explain: bool
) -> Iterator[Result]:
    names = pipes_made_by(nlp, ADUT)
    if explain and not names:
        raise SettingError(f"--explain needs a pipeline with {ADUT}")
    for batch in passages:
        docs = nlp.pipe([passage.make_doc(nlp) for passage in batch], batch_size=len(batch) or 1)
        for passage, doc in zip(batch, docs, strict=True):
            yield Result(
                passage, doc, _explainer(nlp.get_pipe(names[-1]), doc) if explain else None
            )


def _explainer(adut: Any, doc: Doc) -> Explain:
    explanations = adut.explain_all(doc)
    return lambda frame: explanations[frame.predicate.i]
