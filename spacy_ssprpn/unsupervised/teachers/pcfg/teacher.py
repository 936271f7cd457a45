"""Trains a PCFG under weights on spans, which keep it from branching to one side throughout."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple

from pydantic import NonNegativeFloat, PositiveInt
from spacy import registry
from torch import Tensor

from ....training.loop import Schedule
from ...fitting.batches import Rows, even_batches
from ...fitting.replay import fit_rows
from ...sections import Count, Section, Share, Training
from ...text.lines import Line
from ..base import Parse, ScoreSpans, Teacher, TeacherContext, parse_by_chart
from ..words.spelling import Spelling
from ..words.table import Columns, WordTable, table_of
from ..words.vocabulary import shared_vocabulary
from .guides import Cues, Guides, for_parsing
from .hints import AttentionSettings, HintStore
from .network import Pcfg

PCFG_KIND = "spacy_ssprpn.PcfgTeacher.v1"


class _Batch(NamedTuple):
    words: Tensor  # [sentences, n]
    cues: Cues
    features: list[Tensor]  # each [sentences, n]
    closedness: Tensor | float  # [sentences, n + 1, n + 1], from a pretrained encoder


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
        return self.attention.source_digest() if self.attention else ""

    def prepare(self, context: TeacherContext) -> None:
        if self.attention:
            HintStore(self.attention, context).hints(context.text)

    def train(self, context: TeacherContext) -> Parse:
        text, size = table_of(context.text), self.training.batch_size
        vocabulary = shared_vocabulary(text, self.vocabulary_size, self.rare_classes)
        spelling = Spelling(text) if self.spelling else None
        feature_sizes = list(spelling.sizes) if spelling else []
        store, in_training, in_parsing = None, 0.0, 0.0
        if attention := self.attention:
            store = HintStore(attention, context)
            in_training, in_parsing = attention.training_weight, attention.weight
            feature_sizes += attention.classes
        grammar = Pcfg(len(vocabulary), self.nonterminals, self.width, feature_sizes)
        grammar.start_from(vocabulary.vectors(self.width), vocabulary.counts)
        guides = Guides(context, vocabulary, self.boundary_epochs)

        def reader(table: WordTable, lines: Iterable[Line]) -> Callable[[int, Tensor], _Batch]:
            values = [vocabulary.ids(table), *guides.cues(table)]
            values += spelling.columns(table) if spelling else []
            charts = None
            if store:
                hints = store.hints(lines)
                values += list(hints.classes)
                charts = Columns((table.lengths + 1) ** 2, [hints.spans], context.device)
            columns = Columns(table.lengths, values, context.device)

            def read(length: int, numbers: Tensor) -> _Batch:
                words, *rest = columns.take(length, numbers)
                cues, features = Cues(*rest[: len(Cues._fields)]), rest[len(Cues._fields) :]
                if charts is None:
                    return _Batch(words, cues, features, 0.0)
                (cells,) = charts.take((length + 1) ** 2, numbers)
                return _Batch(words, cues, features, cells.float().unflatten(1, (length + 1, -1)))

            return read

        def batches(epoch: int) -> list[Rows]:
            return even_batches(text.lengths, size, (context.seed, epoch), self.max_length)

        read_text = reader(text, context.text)

        def loss(length: int, numbers: Tensor) -> Tensor:
            words, cues, features, closedness = read_text(length, numbers)
            bonus = guides.for_training(cues, self.guide_weight, self.run_share)
            return -grammar(words, bonus + in_training * closedness, features).sum() / size

        def scorer(table: WordTable, lines: Sequence[Line]) -> ScoreSpans:
            read = reader(table, lines)

            def marginals(length: int, numbers: Tensor) -> Tensor:
                words, cues, features, closedness = read(length, numbers)
                bonus = for_parsing(cues) + in_parsing * closedness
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
        return parse_by_chart(scorer, context.device)


registry.misc.register(PCFG_KIND, func=PcfgTeacher)
