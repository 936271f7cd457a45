"""`role_labeller`: the base labeller as a component of its own."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example

from ..annotations.segmentation import find_sentences, marked_sentences, model_words
from ..annotations.store import read_tree, write_frames
from ..corpora.frame_files import read_rolesets
from ..errors import InputError
from ..models.labeller import Labeller
from ..structures.frames import Frame, Query
from .encoders import EncoderBuilder
from .examples import score_frames
from .runtime import guard_fork
from .sharing import sharing_in
from .trainable import ModelPipe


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
        self, docs: list[Doc], sentences: list[tuple[str, ...]]
    ) -> list[tuple[Frame, ...]]:
        labeller = self.model.ready()
        known = self.sharing.take(docs, labeller.encoder)
        tags = tags_of(tokens for doc in docs for tokens in marked_sentences(doc[:]))
        return labeller.frames([Query(words) for words in sentences], known, tags)

    def _write(self, tokens: list[Token], analysis: tuple[Frame, ...]) -> None:
        write_frames(tokens, analysis)


def tags_of(sentences: Iterable[Sequence[Token]]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """The tags of those sentences that have a tree, by their words."""
    return {model_words(tokens): tree.tags for tokens in sentences if (tree := read_tree(tokens))}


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
