"""Finding events or tree patterns in text and in saved Docs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language

from ...annotations.corpus import read_docs
from ...annotations.drawing import one_line
from ...annotations.events.views import DocEvent
from ...annotations.events.words import is_in_class, is_verbnet_class
from ...annotations.extensions import get_events, search
from ...annotations.segmentation import marked_sentences
from ...annotations.views import DocArgument
from ...errors import AnnotationError, InputError, SettingError
from ...output.tables import EVENT_HEADER, MATCH_HEADER, Row, event_row, match_row
from ...output.writers import Result
from ...pipeline.inputs.passages import Passage
from ...pipeline.inputs.sources import batches, read_passages
from ...pipeline.models.batching import NARROW
from ...structures.lexicon.lemmas import lemma_of
from .annotation import annotate_batches

# A match: what it is counted under, and its row.
Found = Iterator[tuple[str, Row]]


@dataclass(frozen=True)
class TreeQuery:
    pattern: str
    header = MATCH_HEADER

    def find(self, result: Result) -> Found:
        for match in search(result.doc, self.pattern):
            yield one_line(match.text), match_row(result.passage, match)


@dataclass(frozen=True)
class EventQuery:
    """The predicate must fit one of `rolesets`, `lemmas` and `classes`, if there are any.

    `words` and `entities` pair a role with what it must hold, and all of them must fit.
    """

    rolesets: Sequence[str] = ()
    lemmas: Sequence[str] = ()
    classes: Sequence[str] = ()
    words: Sequence[tuple[str, str]] = ()
    entities: Sequence[tuple[str, str]] = ()
    factual: bool = False
    header = EVENT_HEADER

    def __post_init__(self) -> None:
        for roleset in self.rolesets:
            if "." not in roleset:
                raise SettingError(f"{roleset!r} is no roleset; write {roleset}.01, or use --lemma")
        for name in self.classes:
            if not is_verbnet_class(name):
                raise SettingError(f"VerbNet has no class {name!r}; they look like get-13.5.1")

    def find(self, result: Result) -> Found:
        if self.entities and len(result.doc) and not result.doc.has_annotation("ENT_IOB"):
            raise AnnotationError(
                "the text has no entities to search; use a pipeline that finds them, as in "
                "--model en_core_web_sm"
            )
        for event in get_events(result.doc):
            if self._fits_predicate(event) and self._fits_roles(event):
                yield event.roleset, event_row(result.passage, event)

    def _fits_predicate(self, event: DocEvent) -> bool:
        if self.factual and not event.factual:
            return False
        lemmas = (event.lemma, lemma_of(event.roleset))
        fits = [
            *(roleset.lower() == event.roleset for roleset in self.rolesets),
            *(lemma.lower() in lemmas for lemma in self.lemmas),
            *(is_in_class(event.roleset, name) for name in self.classes),
        ]
        return any(fits) or not fits

    def _fits_roles(self, event: DocEvent) -> bool:
        return all(
            any(test(role, value) for role in event.get_all(name))
            for test, pairs in ((_has_words, self.words), (_is_entity, self.entities))
            for name, value in pairs
        )


def _has_words(role: DocArgument, words: str) -> bool:
    whole_words = rf"(?<!\w){re.escape(one_line(words))}(?!\w)"
    return not words or re.search(whole_words, one_line(role.text), re.IGNORECASE) is not None


def _is_entity(role: DocArgument, label: str) -> bool:
    """By its head, since "the boss of Acme" is no company."""
    return role.head.ent_type_.lower() == label.lower()


@dataclass
class Tally:
    sentences: int = 0
    matches: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        return f"matches: {self.matches.total():,}; sentences searched: {self.sentences:,}"


def is_saved(source: Path) -> bool:
    return source.suffix.lower() == ".spacy"


def read_results(
    sources: Sequence[Path], input_format: str | None, pipeline: Callable[[], Language]
) -> Iterator[Result]:
    """Saved Docs are taken as they are, with their number for a line. Text is analysed."""
    for source in sources:
        if is_saved(source):
            for number, doc in enumerate(read_docs(source), 1):
                yield Result(Passage(str(source), number, ""), doc)
        else:
            passages = batches(read_passages([source], input_format), NARROW.characters)
            yield from annotate_batches(pipeline(), passages, explain=False)


def find_rows(
    query: TreeQuery | EventQuery, results: Iterable[Result], tally: Tally
) -> Iterator[Row]:
    for result in results:
        tally.sentences += len(marked_sentences(result.doc[:]))
        try:
            for key, row in query.find(result):
                tally.matches[key] += 1
                yield row
        except AnnotationError as error:
            raise InputError.at(result.passage.file, result.passage.line, str(error)) from error


def count_rows(rows: Iterable[Row], tally: Tally) -> Iterator[Row]:
    """The commonest first."""
    for _ in rows:
        pass
    yield from ((count, key) for key, count in tally.matches.most_common())
