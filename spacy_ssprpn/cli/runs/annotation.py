"""Analyses batches of passages and renders each as bytes of output, in any process."""

import gc
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.printing.brackets import TreeStyle
from ...errors import AnnotationError, InputError, SettingError
from ...output.formats import FORMATS
from ...output.pictures import Explain
from ...output.writers import Result, Writer, choose_writer
from ...pipeline.components.runtime import release_free_memory
from ...pipeline.inputs.passages import ANEW, Passage
from ...pipeline.inputs.sources import say_once
from ...pipeline.languages import language_of
from ...pipeline.loading import ADUT, choose_model, keep_only_trees, load_pipeline, pipes_made_by

# spaCy remembers every word that it meets, so a pipeline is loaded anew after this many new ones.
MOST_STRINGS = 100_000


@dataclass(frozen=True)
class Analysing:
    """Holds the options for analysing text, as plain data that can go to another process."""

    model: str | None = None
    device: str | None = None
    explain: bool = False
    trees_only: bool = False
    lang: str | None = None

    @property
    def is_foreign(self) -> bool:
        """Tell whether the options say that the results will not be English."""
        return language_of(*choose_model(self.model, self.lang)) != "en"


@dataclass(frozen=True)
class Writing:
    """Holds the output options. `kind` is the file type for a table, such as "tsv"."""

    format: str
    kind: str = "tsv"
    style: TreeStyle = TreeStyle()

    @property
    def ending(self) -> str:
        """Return the file extension of the outputs in a folder."""
        return FORMATS[self.kind if self.format == "frames" else self.format].endings[0]

    def writer(self, carried: Sequence[str]) -> Writer:
        return choose_writer(self.format, self.style, self.kind, carried)


class Batch(NamedTuple):
    """Holds some passages to analyse. `output` is the index of the file that they go to.

    `first` counts the file's earlier passages. A batch with a `problem` stands for an input that
    could not be read to its end.
    """

    output: int
    first: int
    passages: Sequence[Passage]
    carried: Sequence[str] = ()
    problem: InputError | None = None


class Piece(NamedTuple):
    """Holds the part of an output that one batch gives, or the `problem` in its input."""

    output: int
    content: bytes = b""
    tokens: int = 0
    problem: InputError | None = None
    warnings: Sequence[str] = ()  # for the main process to give, once for all workers


class Analyser:
    """Analyses passages, and loads its pipeline only once a passage needs it."""

    def __init__(self, settings: Analysing) -> None:
        self.settings = settings
        # The process is the command's own. Each full pass of the collector would search torch's
        # and spaCy's modules, and make a forked worker copy them.
        gc.freeze()
        # Records and trees are made of so many small objects that it would run all the time.
        gc.set_threshold(20_000)

    @cached_property
    def nlp(self) -> Language:
        nlp = load_pipeline(self.settings.model, self.settings.device, self.settings.lang)
        self._most_strings = len(nlp.vocab.strings) + MOST_STRINGS
        if self.settings.explain and not pipes_made_by(nlp, ADUT):
            raise SettingError(f"--explain needs a pipeline with {ADUT}")
        return keep_only_trees(nlp) if self.settings.trees_only else nlp

    def __call__(self, passages: Sequence[Passage], first: int = 0) -> list[Result]:
        """Return a result for each passage. Saved analyses are taken as they are."""
        new = [passage for passage in passages if not passage.saved]
        docs = iter(self._analyse(new) if new else ())
        results = []
        for number, passage in enumerate(passages, first):
            if passage.saved and self.settings.explain:
                raise SettingError(f"{passage.file}: to explain saved analyses, pass {ANEW}")
            if passage.saved and self.settings.model:
                say_once(f"--model is not run on saved analyses, unless you pass {ANEW}")
            doc, explain = (passage.saved(), None) if passage.saved else next(docs)
            results.append(Result(passage, doc, explain, number))
        return results

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the settings, so that a worker keeps its pipeline from batch to batch."""
        return _analyser_of_this_process, (self.settings,)

    def _analyse(self, passages: Sequence[Passage]) -> list[tuple[Doc, Explain | None]]:
        if len(self.nlp.vocab.strings) > self._most_strings:
            del self.nlp
            gc.collect()
        release_free_memory()
        nlp = self.nlp
        docs = list(nlp.pipe([each.make_doc(nlp) for each in passages], batch_size=len(passages)))
        return [(doc, _explainer(nlp, doc) if self.settings.explain else None) for doc in docs]


def annotate_batch(analyser: Analyser, writing: Writing, batch: Batch) -> Piece:
    """Return a batch's part of the output, which is the same whichever worker makes it."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            results = analyser(batch.passages, batch.first)
        content = _render(writing.writer(batch.carried), results)
    except InputError as error:
        return Piece(batch.output, problem=error)
    tokens = sum(len(each.doc) for each in results)
    return Piece(batch.output, content, tokens, batch.problem, [str(w.message) for w in caught])


def _render(writer: Writer, results: Sequence[Result]) -> bytes:
    """Render the results. If one lacks an analysis that the format needs, say which it is."""
    remaining = iter(results)
    try:
        return b"".join(writer.render(remaining))
    except AnnotationError as error:
        raise results[-1 - len(list(remaining))].passage.error(error) from error


@lru_cache(maxsize=1)
def _analyser_of_this_process(settings: Analysing) -> Analyser:
    return Analyser(settings)


def _explainer(nlp: Language, doc: Doc) -> Explain:
    """Return a function that gives the explanation of each frame of a Doc."""
    adut: Any = nlp.get_pipe(pipes_made_by(nlp, ADUT)[-1])
    explanations = adut.explain_all(doc)
    return lambda frame: explanations[frame.predicate.i]
