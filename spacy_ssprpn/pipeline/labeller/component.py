"""`role_labeller`: the base labeller as a component of its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example

from ...annotations.store import read_tags, write_frames
from ...errors import InputError
from ...structures.frames import Frame, Query
from ...structures.lexicon.frame_files import read_rolesets
from ...structures.trees import Tree
from ..components.examples import score_frames
from ..components.runtime import guard_fork
from ..components.sharing import sharing_in
from ..components.trainable import ModelPipe
from ..encoders.registry import EncoderBuilder
from ..sentences.finding import find_sentences, model_words
from .decode import KnownTags
from .model import Labeller


@Language.factory(
    "role_labeller",
    assigns=["doc._.frames", "token.is_sent_start"],
    default_config={"encoder": None, "device": "auto"},
    default_score_weights={"role_f": 1.0},
)
def make_labeller(
    nlp: Language, name: str, encoder: EncoderBuilder | None, device: str
) -> "LabellerPipe":
    sharing_in(nlp).has_labeller = True
    return LabellerPipe(nlp, name, encoder, device, score_frames)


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
    ) -> None:
        """`encoder_from` names an earlier component whose encoder this one shares."""
        inventory = read_rolesets(frame_files) if frame_files else []
        create = partial(Labeller.create, inventory=inventory, width=width, dropout=dropout)
        source: Any = nlp.get_pipe(encoder_from) if nlp is not None and encoder_from else None
        self._initialize(get_examples, create, nlp, source.network.encoder if source else None)

    def frames_for(self, doc: Doc, predicates: Sequence[int]) -> Doc:
        """Annotate `doc` for exactly the predicates at these token indices."""
        guard_fork()
        sentences = find_sentences(doc, self.splitter)
        queries = given_queries(sentences, predicates)
        for tokens, frames in zip(sentences, self.model.ready().frames(queries), strict=True):
            write_frames(tokens, frames, all_predicates=False)
        return doc

    def _analyse(
        self, docs: list[Doc], sentences: list[Sequence[Token]]
    ) -> list[tuple[Frame, ...]]:
        labeller = self.model.ready()
        known = self.sharing.take(docs, labeller.encoder)
        queries = [Query(model_words(tokens)) for tokens in sentences]
        return labeller.frames(queries, known, tags_of(sentences, queries))

    def _write(self, tokens: Sequence[Token], analysis: tuple[Frame, ...]) -> None:
        write_frames(tokens, analysis)


def tags_of(
    sentences: Sequence[Sequence[Token]],
    queries: Sequence[Query],
    parsed: Mapping[int, Tree] | None = None,
) -> KnownTags:
    """Each sentence's tags by its query's words: from its tree in `parsed`, or else the Doc's."""
    found = (
        parsed[k].tags if parsed and k in parsed else read_tags(tokens)
        for k, tokens in enumerate(sentences)
    )
    return {query.words: tags for query, tags in zip(queries, found, strict=True) if tags}


def given_queries(sentences: Sequence[Sequence[Token]], predicates: Iterable[int]) -> list[Query]:
    """A query for each sentence, with those of the token indices that lie in it."""
    wanted = set(predicates)
    if strays := wanted.difference(token.i for tokens in sentences for token in tokens):
        raise InputError(f"Predicate {min(strays)} is not the index of a word of the Doc.")
    return [
        Query(
            model_words(tokens),
            tuple(position for position, token in enumerate(tokens) if token.i in wanted),
        )
        for tokens in sentences
    ]
