"""The PRPN teacher: a parser whose distances are learned through a language model alone."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import torch
from pydantic import Field, PositiveInt
from spacy import registry

from ....pipeline.encoders.convolution import ConvolutionEncoder
from ....pipeline.encoders.vocabulary import frequent_words
from ....pipeline.parser.distances import split_latent
from ....pipeline.parser.model import Parser
from ....structures.trees import Extent
from ....training.loop import Schedule
from ...batches import Rows, map_by_length
from ...lines import Line
from ...replay import fit_rows
from ...sections import Section, Share, Training
from ...turns import on_host
from ..base import Parse, Teacher, TeacherContext, chart_cells
from .network import Prpn, PrpnSettings
from .numbered import NumberedText


class PrpnTeacher(Section, Teacher):
    """The "latent" decoder is PRPN's own, which leans to the right."""

    leans_right: ClassVar[bool] = True
    training: Training
    vocabulary_size: PositiveInt = 10_000
    embedding_width: PositiveInt = 100
    width: PositiveInt = 300
    dropout: Share = 0.2
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.0
    max_length: PositiveInt = 80
    decoder: Literal["latent", "latent_unbiased"] = "latent"
    language_model: PrpnSettings = PrpnSettings()

    def train_network(self, context: TeacherContext) -> tuple[Parser, Prpn]:
        """The two share the parsing network."""
        # Punctuation is in the vocabulary for the sake of a student that starts from here.
        words = frequent_words((line.tokens for line in context.text), self.vocabulary_size, 2)
        encoder = ConvolutionEncoder(words, self.embedding_width, self.width, dropout=self.dropout)
        parser = Parser(encoder, decoder=self.decoder, span_weight=0.0).to(context.device)
        network = Prpn(encoder, parser.head.distances, self.language_model).to(context.device)

        text = NumberedText(network, (line.words for line in context.text))

        def batches(epoch: int) -> list[Rows]:
            return text.batches(self.training.batch_size, (context.seed, epoch), self.max_length)

        schedule = Schedule(
            self.training.epochs,
            self.training.rate,
            final_share=0.2,
            weight_decay=0.0,
            betas=(self.momentum, 0.999),
            seed=context.seed,
        )
        checkpoint = context.folder / "prpn.safetensors"
        fit_rows(network, batches, text.loss, schedule, checkpoint, context.name)
        return parser.eval(), network

    def train(self, context: TeacherContext) -> Parse:
        parser, _ = self.train_network(context)

        @torch.no_grad()
        def parse(lines: Sequence[Line]) -> list[list[Extent]]:
            def parse_batch(indices: list[int]) -> list[list[Extent]]:
                states = parser.encoder([lines[index].words for index in indices])
                rows = on_host(parser.head.distances(states)[0]).tolist()
                return [list(split_latent(distances, self.decoder)) for distances in rows]

            return map_by_length(parse_batch, list(map(len, lines)), chart_cells(context.device))

        return parse


registry.misc.register("spacy_ssprpn.PrpnTeacher.v1", func=PrpnTeacher)
