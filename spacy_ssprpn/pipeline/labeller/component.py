"""Adds `role_labeller`, the spaCy component that runs the role labeller alone, without ADUT."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...annotations.plain_data import write_frames
from ...annotations.sentences import DocSentence
from ...errors import InputError
from ...structures.frames import Frame, Query
from ...structures.lexicon.frame_files import read_rolesets
from ..components.examples import score_frames
from ..components.sharing import Reading
from ..components.trainable import ModelPipe
from ..encoders.registry import EncoderBuilder
from ..sentences.finding import model_words
from .model import Labeller


@Language.factory(
    "role_labeller",
    assigns=["doc._.frames", "token.is_sent_start"],
    default_config={"encoder": None, "weights": None, "device": "auto"},
    default_score_weights={"role_f": 1.0},
)
def make_labeller(
    nlp: Language, name: str, encoder: EncoderBuilder | None, weights: str | None, device: str
) -> "LabellerPipe":
    pipe = LabellerPipe(nlp, name, encoder, weights, device, score_frames)
    pipe.sharing.readers.append(name)
    return pipe


class Labelled(NamedTuple):
    sentences: list[DocSentence]
    queries: list[Query]
    frames: list[tuple[Frame, ...]]


class LabellerPipe(ModelPipe[Labeller]):
    model_class = Labeller

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        frame_files: str | None = None,
        encoder_from: str | None = None,
        width: int = 128,
        dropout: float = 0.1,
        bar: float | None = None,
    ) -> None:
        """Make or extend the model. `encoder_from` names a component whose encoder it shares."""
        inventory = read_rolesets(frame_files) if frame_files else []
        create = partial(
            Labeller.create, inventory=inventory, width=width, dropout=dropout, bar=bar
        )
        source: Any = nlp.get_pipe(encoder_from) if nlp is not None and encoder_from else None
        self._initialize(get_examples, create, nlp, source.network.encoder if source else None)

    def frames_for(self, doc: Doc, predicates: Sequence[int]) -> Doc:
        """Annotate `doc` for exactly the predicates at these token indices."""
        self.set_annotations([doc], self._label([doc], predicates))
        return doc

    def predict(self, docs: Iterable[Doc]) -> Labelled:
        return self._label(list(docs), None)

    def set_annotations(self, docs: Iterable[Doc], scores: Labelled) -> None:
        for sentence, query, frames in zip(*scores, strict=True):
            write_frames(sentence, frames, all_predicates=query.predicates is None)
        self._pass_on(Reading(scores.sentences, [query.states for query in scores.queries]))

    def _label(self, docs: list[Doc], predicates: Sequence[int] | None) -> Labelled:
        reading = self._read(docs)
        labeller = self.model.ready()
        queries = labeller.with_states(make_queries(reading, predicates))
        return Labelled(reading.sentences, queries, labeller.frames(queries))


def make_queries(reading: Reading, predicates: Iterable[int] | None = None) -> list[Query]:
    """Return a query for each sentence, with the tags of its tree if it has one.

    `predicates` are indices of tokens in one Doc. Without them, the labeller finds the predicates.
    """
    queries = [
        Query(model_words(each), None, tree.tags if (tree := each.stored_tree) else (), states)
        for each, states in zip(*reading, strict=True)
    ]
    if predicates is None:
        return queries
    starts = [sentence[0].i for sentence in reading.sentences]
    asked: list[set[int]] = [set() for _ in queries]
    for index in sorted(predicates):
        row = bisect_right(starts, index) - 1
        if row < 0 or (position := reading.sentences[row].word_at(index)) is None:
            raise InputError(f"Predicate {index} is not the index of a word of the Doc.")
        asked[row].add(position)
    return [q._replace(predicates=tuple(sorted(at))) for q, at in zip(queries, asked, strict=True)]
