"""Defines the boundary network in torch, and trains it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import torch
from spacy.tokenizer import Tokenizer
from torch import nn
from torch.nn import functional

from spacy_ssprpn.pipeline.sentences.network import DILATIONS, FeatureRows
from spacy_ssprpn.pipeline.sentences.splitters import LearnedSplitter
from spacy_ssprpn.structures.sentences import Sentence

from .examples import Batch, Labelled, PassageReader, commonest_features, make_batch
from .layouts import Passage, lay_out
from .material import Material, tree_of

MOST_FEATURES = 16_000
_VECTOR, _WIDTH = 32, 64
_BATCH_WORDS = 1500
_RATE = 0.006
_WORD_DROPOUT = 0.12
_TAG_WEIGHT = 0.05
# The share of passages that are real paragraphs.
_REAL = 0.22


class TrainableNetwork(nn.Module):
    """Mirrors the NumPy `Network`. It also guesses word classes, which teaches it some syntax."""

    def __init__(self, features: int, tags: int) -> None:
        super().__init__()
        self.table = nn.Embedding(features + 1, _VECTOR, padding_idx=0)
        self.entry = nn.Linear(2 * _VECTOR, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.start, self.tag = nn.Linear(_WIDTH, 1), nn.Linear(_WIDTH, tags)
        with torch.no_grad():
            self.table.weight *= 0.05
            self.start.bias.fill_(-3)

    def forward(self, spelt: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        """Turn rows [features, words] into states [words, width], which are zero at padding."""
        is_word = (context[0] > 0)[:, None]
        sums = [
            functional.embedding_bag(rows.T, self.table.weight, mode="sum", padding_idx=0)
            for rows in (spelt, context)
        ]
        state = self.entry(torch.cat(sums, 1)) * is_word
        for layer, step in zip(self.layers, DILATIONS, strict=True):
            padded = functional.pad(state, (0, 0, step, step))
            window = torch.cat([padded[: -2 * step], state, padded[2 * step :]], 1)
            state = state + layer(window).relu() * is_word
        return state

    def loss(self, batch: Batch) -> torch.Tensor:
        spelt, context, starts, tags = map(torch.from_numpy, batch)
        # Hide the word, and less often its ending too, as with a name that training never saw.
        draw = torch.rand(spelt.shape[1])
        spelt[0] *= draw > _WORD_DROPOUT
        spelt[2] *= draw > _WORD_DROPOUT / 3
        state = self(spelt, context)
        scores = self.start(state)[:, 0]
        return functional.binary_cross_entropy_with_logits(
            scores, starts.clamp(min=0).float(), (starts >= 0).float()
        ) + _TAG_WEIGHT * functional.cross_entropy(self.tag(state), tags, ignore_index=-1)

    def to_splitter(self, features: Sequence[str]) -> LearnedSplitter:
        arrays = {k: v.numpy() for k, v in self.state_dict().items() if not k.startswith("tag.")}
        return LearnedSplitter.trained(features, arrays)


def fit_splitter(
    material: Material,
    paragraphs: Sequence[Passage],
    tagged: Iterable[Sentence],
    tokenizer: Tokenizer,
    words: int,
    report: Callable[[str], None],
) -> LearnedSplitter:
    """Train on about `words` words: real `paragraphs`, and passages laid out from `material`."""
    reader = PassageReader(tokenizer)

    def examples() -> Iterator[Labelled]:
        while True:
            real = material.chance(_REAL)
            yield from reader.read(
                material.random.choice(paragraphs) if real else lay_out(material)
            )

    steps = max(words // _BATCH_WORDS, 10)
    groups = _groups(examples())
    sample = (example for group in islice(groups, min(steps, 600)) for example in group)
    features = commonest_features(sample, MOST_FEATURES)
    rows, tags = FeatureRows(features), _usual_tags(tagged)
    torch.manual_seed(material.between(0, 2**31))
    network = TrainableNetwork(len(features), max(tags.values()) + 1)
    optimiser = torch.optim.AdamW(
        network.parameters(), _RATE, (0.9, 0.99), weight_decay=0.05, fused=True
    )
    losses = []
    for step, group in enumerate(islice(groups, steps), 1):
        optimiser.param_groups[0]["lr"] = _RATE * min(step / 50, 1 - (step - 1) / steps)
        loss = network.loss(make_batch(group, rows, tags))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        if step % (steps // 10) == 0:
            report(f"step {step:,} of {steps:,}: loss {sum(losses) / len(losses):.4f}")
            losses.clear()
    return network.to_splitter(features)


def _groups(examples: Iterator[Labelled]) -> Iterator[list[Labelled]]:
    group, words = [], 0
    for example in examples:
        group.append(example)
        words += len(example.starts)
        if words >= _BATCH_WORDS:
            yield group
            group, words = [], 0


def _usual_tags(sentences: Iterable[Sentence]) -> dict[str, int]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in zip(sentence.words, tree_of(sentence).tags, strict=True):
            counts[word][tag] += 1
    ids: dict[str, int] = {}
    return {word: ids.setdefault(max(c, key=c.__getitem__), len(ids)) for word, c in counts.items()}
