"""The neural PCFG teacher, steered by chunks and by the boundary model.

Left to itself, so small a grammar often settles on one branching direction for every sentence.
Weights on spans that no such tree can collect keep it from that.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

import torch
from pydantic import NonNegativeFloat, PositiveInt
from spacy import registry
from torch import Tensor

from ....files import file_digest
from ....training.loop import Schedule
from ...batches import Rows, even_batches
from ...lines import Line
from ...replay import fit_rows
from ...sections import Count, Section, Share, Training
from ..attention import AttentionScorer, AttentionSettings
from ..base import Parse, ScoreSpans, Teacher, TeacherContext, parse_by_chart
from ..spelling import Spelling
from ..table import Columns, WordTable, table_of
from ..vocabulary import shared_vocabulary
from .guides import Cues, Guides, for_parsing
from .network import Pcfg

PCFG_KIND = "spacy_ssprpn.PcfgTeacher.v1"


class PcfgTeacher(Section, Teacher):
    leans_right: ClassVar[bool] = True
    nonterminals: PositiveInt = 96
    width: PositiveInt = 64
    vocabulary_size: PositiveInt = 4000
    rare_classes: Count = 0
    spelling: bool = False
    max_length: PositiveInt = 30
    guide_weight: NonNegativeFloat = 1.5
    run_share: Share = 0.0
    boundary_epochs: PositiveInt = 3
    attention: AttentionSettings | None = None
    training: Training = Training(epochs=3, rate=3e-3, batch_size=16)

    def source_digest(self) -> str:
        files = Path(self.attention.name).glob("*") if self.attention else ()
        return "".join(map(file_digest, sorted(filter(Path.is_file, files))))

    def train(self, context: TeacherContext) -> Parse:
        text, size = table_of(context.text), self.training.batch_size
        # First, so that a wrong name shows before the training. It leaves the seed as it was.
        with torch.random.fork_rng(devices=[]):
            attention = self.attention and AttentionScorer(
                self.attention, context.device, context.text.is_mirrored
            )
        vocabulary = shared_vocabulary(text, self.vocabulary_size, self.rare_classes)
        spelling = Spelling(text) if self.spelling else None
        feature_sizes = spelling.sizes if spelling else ()
        grammar = Pcfg(len(vocabulary), self.nonterminals, self.width, feature_sizes)
        grammar.start_from(vocabulary.vectors(self.width), vocabulary.counts)
        guides = Guides(context, vocabulary, self.boundary_epochs)

        def reader(table: WordTable) -> Callable[[int, Tensor], tuple[Tensor, Cues, list[Tensor]]]:
            cues, features = guides.cues(table), spelling.columns(table) if spelling else []
            values = [vocabulary.ids(table), *cues, *features]
            columns = Columns(table.lengths, values, context.device)

            def read(length: int, numbers: Tensor) -> tuple[Tensor, Cues, list[Tensor]]:
                words, *rest = columns.take(length, numbers)
                return words, Cues(*rest[: len(Cues._fields)]), rest[len(Cues._fields) :]

            return read

        def batches(epoch: int) -> list[Rows]:
            return even_batches(text.lengths, size, (context.seed, epoch), self.max_length)

        read_text = reader(text)

        def loss(length: int, numbers: Tensor) -> Tensor:
            words, cues, features = read_text(length, numbers)
            bonus = guides.for_training(cues, self.guide_weight, self.run_share)
            return -grammar(words, bonus, features).sum() / size

        def prepare(table: WordTable, lines: Sequence[Line]) -> ScoreSpans:
            read = reader(table)

            def marginals(length: int, numbers: Tensor) -> Tensor:
                words, cues, features = read(length, numbers)
                bonus = for_parsing(cues)
                if attention:
                    bonus += attention([lines[number] for number in numbers.tolist()])
                return grammar.span_marginals(words, bonus, features)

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


registry.misc.register(PCFG_KIND, func=PcfgTeacher)
