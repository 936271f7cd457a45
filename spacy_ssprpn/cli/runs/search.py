"""Runs a query over text or saved analyses, for `search`."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any

from ...annotations.sentences import marked_sentences
from ...errors import AnnotationError, SettingError
from ...output.sheets import Row
from ...output.writers import Result
from ...pipeline.inputs.passages import say_once
from ...pipeline.inputs.sources import Inputs, batches
from ...pipeline.layers.device import resolve_device
from ...pipeline.models.batching import batch_sizes
from .annotation import Analyser
from .queries import Query
from .typos import Typo, possible_typos


class Search:
    """Finds a query's matches, counts them, and refuses a query that can never match."""

    def __init__(self, query: Query, inputs: Inputs, analyser: Analyser) -> None:
        self._query, self._inputs, self._analyser = query, inputs, analyser
        self._sentences = 0
        self._counts: Counter[str] = Counter()
        has_saved = inputs.preview.has_saved
        self._typos = possible_typos(query, None if has_saved else analyser.nlp)
        # Corrections and other models have labels of their own, which only the results show.
        if not has_saved and analyser.settings.model in (None, "large"):
            _refuse(self._typos)

    def rows(self) -> Iterator[Row]:
        """Yield a row of the query's table for each match."""
        for (passage, doc, *_), found in self._matches():
            yield from self._query.table.rows(passage, doc, found, self._inputs.preview.columns)

    def _matches(self) -> Iterator[tuple[Result, Sequence[object]]]:
        size = batch_sizes(resolve_device(self._analyser.settings.device or "auto")).characters
        for result in (r for batch in batches(self._inputs, size) for r in self._analyser(batch)):
            doc, passage = result.doc, result.passage
            self._sentences += len(marked_sentences(doc[:]))
            try:
                found: Sequence[Any] = self._query.find(doc)
                self._typos = [typo for typo in self._typos if not typo.occurs(doc)]
            except AnnotationError as error:
                raise passage.error(error) from error
            self._counts.update(self._query.counted_as(match) for match in found)
            yield result, found
        _refuse(self._typos)
        for typo in self._typos:
            say_once(typo.message)

    def count_rows(self) -> Iterator[tuple[int, str]]:
        """Yield how often each text or roleset is matched, the commonest first."""
        deque(self._matches(), maxlen=0)
        yield from ((count, key) for key, count in self._counts.most_common())

    def summary(self) -> str:
        """Say how many matches were found so far, and in how many sentences."""
        return f"matches: {self._counts.total():,}; sentences searched: {self._sentences:,}"


def _refuse(typos: list[Typo]) -> None:
    for typo in typos:
        if typo.is_certain:
            raise SettingError(typo.message)
