"""The neural PCFG teacher, steered by chunks and by the boundary model.

Left to itself, so small a grammar often settles on one branching direction for every sentence.
Weights on spans that no such tree can collect keep it from that.
"""

from typing import ClassVar

from pydantic import NonNegativeFloat, PositiveInt
from spacy import registry
from torch import Tensor

from ....training.loop import Schedule
from ...batches import Rows, even_batches
from ...replay import fit_rows
from ...sections import Section, Training
from ..base import Parse, ScoreSpans, Teacher, TeacherContext, parse_by_chart
from ..table import Columns, WordTable, table_of
from ..vocabulary import shared_vocabulary
from .guides import Cues, Guides
from .network import Pcfg


class PcfgTeacher(Section, Teacher):
    leans_right: ClassVar[bool] = True
    nonterminals: PositiveInt = 96
    width: PositiveInt = 64
    vocabulary_size: PositiveInt = 4000
    max_length: PositiveInt = 30
    guide_weight: NonNegativeFloat = 1.5
    boundary_epochs: PositiveInt = 3
    training: Training = Training(epochs=3, rate=3e-3, batch_size=16)

    def train(self, context: TeacherContext) -> Parse:
        text = table_of(context.text)
        vocabulary = shared_vocabulary(text, self.vocabulary_size)
        grammar = Pcfg(len(vocabulary), self.nonterminals, self.width)
        grammar.start_from(vocabulary.vectors(self.width), vocabulary.counts)
        guides = Guides(context, vocabulary, self.boundary_epochs)
        size = self.training.batch_size

        def columns(table: WordTable) -> Columns:
            values = [vocabulary.ids(table), *guides.cues(table)]
            return Columns(table.lengths, values, context.device)

        def batches(epoch: int) -> list[Rows]:
            return even_batches(text.lengths, size, (context.seed, epoch), self.max_length)

        sentences = columns(text)

        def loss(length: int, numbers: Tensor) -> Tensor:
            words, *cues = sentences.take(length, numbers)
            return -grammar(words, guides.for_training(Cues(*cues), self.guide_weight)).sum() / size

        def prepare(table: WordTable) -> ScoreSpans:
            new = columns(table)

            def marginals(length: int, numbers: Tensor) -> Tensor:
                words, *cues = new.take(length, numbers)
                return grammar.span_marginals(words, guides.for_parsing(Cues(*cues)))

            return marginals

        schedule = Schedule(
            self.training.epochs,
            self.training.rate,
            warm_up=0.0,
            final_share=0.25,
            weight_decay=0.0,
            betas=(0.75, 0.999),
            max_norm=3.0,
            bfloat16=False,
            seed=context.seed,
        )
        checkpoint = context.folder / "grammar.safetensors"
        fit_rows(grammar.to(context.device), batches, loss, schedule, checkpoint, context.name)
        grammar.requires_grad_(False)
        return parse_by_chart(prepare, context.device)


registry.misc.register("spacy_ssprpn.PcfgTeacher.v1", func=PcfgTeacher)
