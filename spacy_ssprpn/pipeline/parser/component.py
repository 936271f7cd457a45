"""Adds `ss_prpn_parser`, the spaCy component that gives each sentence a tree."""

from collections.abc import Callable, Iterable
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...annotations.phrases.benepar import register_benepar_extensions
from ...annotations.plain_data import write_tree
from ...structures.spelling import Spelling
from ...structures.trees import Tree
from ..components.examples import score_trees
from ..components.runtime import InEveryProcess
from ..components.sharing import Reading
from ..components.trainable import ModelPipe
from ..encoders.registry import EncoderBuilder
from ..sentences.finding import model_words
from .decode import check_decoder_name
from .model import Parser


@Language.factory(
    "ss_prpn_parser",
    assigns=["doc._.constituents", "doc._.trees", "token.is_sent_start"],
    default_config={
        "encoder": None,
        "weights": None,
        "decoder": None,
        "device": "auto",
        "benepar_extensions": False,
    },
    default_score_weights={"bracket_f": 1.0, "bracket_sentence_f": 0.0},
)
def make_parser(
    nlp: Language,
    name: str,
    encoder: EncoderBuilder | None,
    weights: str | None,
    decoder: str | None,
    device: str,
    benepar_extensions: bool,
) -> "ParserPipe":
    pipe = ParserPipe(nlp, name, encoder, weights, decoder, device)
    if benepar_extensions:
        pipe.registrations.append(InEveryProcess(register_benepar_extensions))
    return pipe


class ParserPipe(ModelPipe[Parser]):
    model_class = Parser

    def __init__(
        self,
        nlp: Language,
        name: str,
        encoder: EncoderBuilder | None,
        weights: str | None,
        decoder: str | None,
        device: str,
    ) -> None:
        if decoder is not None:
            check_decoder_name(decoder)
        super().__init__(nlp, name, encoder, weights, device, score_trees)
        self.decoder = decoder

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        width: int = 192,
        dropout: float = 0.1,
        alpha: float = 0.5,
        distance_weight: float = 0.5,
        span_weight: float = 1.0,
    ) -> None:
        create = partial(
            Parser.create,
            decoder=self.decoder or ("chart" if span_weight else "gap"),
            width=width,
            dropout=dropout,
            alpha=alpha,
            distance_weight=distance_weight,
            span_weight=span_weight,
        )
        self._initialize(get_examples, create, nlp)

    def predict(self, docs: Iterable[Doc]) -> tuple[Reading, list[Tree]]:
        sentences, states = self._read(list(docs))
        respell = self.sharing.respell
        spellings = [respell(s) if respell else Spelling(model_words(s)) for s in sentences]
        parser, words = self.model.ready(), [spelling.words for spelling in spellings]
        # With no later reader, the parser need not hold the states of a huge Doc all at once.
        if self.sharing.is_read_after(self.name):
            states = parser.encode(words, states)
        trees = parser.parse(words, self.decoder, states)
        return Reading(sentences, states), list(map(Spelling.written_tree, spellings, trees))

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Reading, list[Tree]]) -> None:
        reading, trees = scores
        for sentence, tree in zip(reading.sentences, trees, strict=True):
            write_tree(sentence, tree)
        if self.language == "en":
            self.sharing.foreign_notice.check(reading.sentences, [tree.tags for tree in trees])
        self._pass_on(reading)
