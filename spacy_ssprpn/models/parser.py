"""The constituency parser: distances, span scores, labels and tags over one encoder."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..decoding.chart import best_trees
from ..decoding.distances import gap_heights, latent_distances, split_biased, split_unbiased
from ..errors import InputError, SettingError
from ..networks.encoders.base import Encoder, Words
from ..networks.heads.distances import DistanceHead, rank_loss
from ..networks.heads.spans import SpanClassifier, SpanEdges, SpanScorer, span_mask
from ..networks.layers import length_mask, pad_ids
from ..structures.sentences import Sentence
from ..structures.trees import UNLABELLED, Bracket, Extent, Tree, pre_order, right_binarise
from .base import Model
from .batching import MAX_WINDOW_WORDS, length_batches, windows
from .handover import encode_and_keep

DECODERS = ("chart", "gap", "latent", "latent_unbiased")
_IGNORED = -100
_PLAUSIBLE_LOGIT = -2.0
_KEEP_PROBABILITY = 0.45


def check_decoder_name(decoder: str) -> None:
    if decoder not in DECODERS:
        raise SettingError(f'decoder must be one of {", ".join(DECODERS)}, not "{decoder}"')


class ParserHead(nn.Module):
    def __init__(
        self, encoder: Encoder, width: int, chains: int, tags: int, dropout: float
    ) -> None:
        super().__init__()
        self.distances = DistanceHead(encoder.width, encoder.causal)
        self.edges = SpanEdges(encoder.width, width)
        self.spans = SpanScorer(width)
        self.chains = SpanClassifier(width, chains, dropout)
        self.tags = nn.Linear(encoder.width, tags)


class Parser(Model):
    """`chains` are the unary label chains it knows. With none, trees are binary, of `X` nodes.

    The loss is distance_weight (α L(D_g) + (1 - α) L(D_l)) + span_weight L(spans), plus the
    label and tag losses. `decoder` is how it parses unless told otherwise.
    """

    file_stem = "parser"
    head: ParserHead

    def __init__(
        self,
        encoder: Encoder,
        chains: Sequence[Sequence[str]] = (),
        tags: Sequence[str] = (UNLABELLED,),
        decoder: str = "chart",
        width: int = 192,
        dropout: float = 0.1,
        alpha: float = 0.5,
        distance_weight: float = 0.5,
        span_weight: float = 1.0,
    ) -> None:
        settings = {
            "chains": [list(chain) for chain in chains],
            "tags": list(tags),
            "decoder": decoder,
            "width": width,
            "dropout": dropout,
            "alpha": alpha,
            "distance_weight": distance_weight,
            "span_weight": span_weight,
        }
        super().__init__(encoder, settings)
        self.chains: list[tuple[str, ...]] = [(), *map(tuple, chains)]
        self.labels = tuple(sorted({label for chain in chains for label in chain})) or (UNLABELLED,)
        self.tags = list(tags)
        self._chain_ids = {chain: index for index, chain in enumerate(self.chains)}
        self._tag_ids = {tag: index for index, tag in enumerate(tags)}
        self.head = ParserHead(encoder, width, len(self.chains), len(tags), dropout)
        self.check_decoder(decoder)

    @classmethod
    def create(
        cls, encoder: Encoder, sentences: Iterable[Sentence], **settings: object
    ) -> "Parser":
        """An untrained parser for the labels and tags of `sentences`."""
        trees = [sentence.tree for sentence in sentences if sentence.tree]
        if not trees:
            raise InputError("the training data has no trees; see `spacy-ssprpn convert`")
        counts = Counter(chain for tree in trees for chain in tree.chains().values())
        chains = [] if set(counts) == {(UNLABELLED,)} else [c for c, _ in counts.most_common()]
        tags = sorted({tag for tree in trees for tag in tree.tags})
        return cls(encoder, chains, tags, **settings)  # type: ignore[arg-type]

    @property
    def labelled(self) -> bool:
        return len(self.chains) > 1

    def check_decoder(self, decoder: str) -> None:
        check_decoder_name(decoder)
        weight = "span_weight" if decoder == "chart" else "distance_weight"
        if not self.settings[weight]:
            raise SettingError(f'decoder "{decoder}" needs a model trained with {weight} above 0')

    @staticmethod
    def learns_from(sentence: Sentence) -> bool:
        return sentence.tree is not None and 0 < len(sentence) <= MAX_WINDOW_WORDS

    @staticmethod
    def labels_of(sentence: Sentence) -> Iterable[str]:
        return [bracket.label for bracket in sentence.tree.brackets] if sentence.tree else []

    def _loss(self, sentences: Sequence[Sentence], states: Tensor) -> Tensor:
        trees = [sentence.tree for sentence in sentences if sentence.tree]
        lengths = torch.tensor([len(tree) for tree in trees], device=states.device)
        real = length_mask(lengths, states.shape[1])
        chains = [tree.chains() for tree in trees]
        binary = [right_binarise(len(t), c) for t, c in zip(trees, chains, strict=True)]
        tags = [[self._tag_ids.get(tag, _IGNORED) for tag in tree.tags] for tree in trees]
        tag_ids = pad_ids(tags, states.device, _IGNORED).flatten()
        tag_logits = self.head.tags(states).flatten(0, 1).float()
        loss = cross_entropy(tag_logits, tag_ids, reduction="sum") / lengths.sum()
        if self.settings["distance_weight"]:
            loss += self.settings["distance_weight"] * self._distance_loss(states, real, binary)
        if self.settings["span_weight"] or self.labelled:
            loss += self._span_loss(states, lengths, chains, binary) / lengths.sum()
        return loss

    def _distance_loss(self, states: Tensor, real: Tensor, binary: list[set[Extent]]) -> Tensor:
        latent, heights = self.head.distances(states)
        latent_targets = [latent_distances(len(tree) + 1, tree) for tree in binary]
        height_targets = [gap_heights(len(tree) + 1, tree) for tree in binary]
        latent_loss = rank_loss(latent, pad_ids(latent_targets, states.device), real)
        height_loss = rank_loss(heights, pad_ids(height_targets, states.device), real[:, 1:])
        return self.settings["alpha"] * height_loss + (1 - self.settings["alpha"]) * latent_loss

    def _span_loss(
        self,
        states: Tensor,
        lengths: Tensor,
        chains: list[dict[Extent, tuple[str, ...]]],
        binary: list[set[Extent]],
    ) -> Tensor:
        size = states.shape[1]
        starts, ends = self.head.edges(states, length_mask(lengths, size))
        logits = self.head.spans(starts, ends)  # [batch, first, last]
        real = span_mask(lengths, size)
        targets = torch.zeros_like(logits, dtype=torch.long)
        chain_ids = [self._chain_ids.get(c, _IGNORED) for tree in chains for c in tree.values()]
        targets[_span_index(chains, states.device).unbind(1)] = targets.new_tensor(chain_ids)
        loss = self.settings["span_weight"] * binary_cross_entropy_with_logits(
            logits, (targets != 0).float(), weight=real.float(), reduction="sum"
        )
        if not self.labelled:
            return loss
        # The classifier must also learn to reject what a decoder may wrongly offer it.
        offered = (targets != 0) | torch.eye(size, dtype=torch.bool, device=states.device)
        offered |= logits > _PLAUSIBLE_LOGIT
        for trees in (binary, _decode_chart(logits.detach().sigmoid(), lengths.tolist())):
            offered[_span_index(trees, states.device).unbind(1)] = True
        spans = (offered & real).nonzero()
        chain_logits = self.head.chains(starts, ends, spans)
        return loss + cross_entropy(chain_logits, targets[spans.unbind(1)], reduction="sum")

    @torch.inference_mode()
    def parse(self, sentences: Sequence[Words], decoder: str | None = None) -> list[Tree]:
        decoder = decoder or self.settings["decoder"]
        self.check_decoder(decoder)
        cuts = [windows(words) for words in sentences]
        parts = [words[s:e] for words, cut in zip(sentences, cuts, strict=True) for s, e in cut]
        trees: dict[int, Tree] = {}
        for batch in length_batches([len(words) for words in parts]):
            parsed = self._parse_batch([parts[index] for index in batch], decoder)
            trees.update(zip(batch, parsed, strict=True))
        in_order = (trees[index] for index in range(len(parts)))
        return [_join([next(in_order) for _ in cut]) for cut in cuts]

    def _parse_batch(self, sentences: Sequence[Words], decoder: str) -> list[Tree]:
        states = encode_and_keep(self.encoder, sentences)
        lengths = [len(words) for words in sentences]
        real = length_mask(torch.tensor(lengths, device=states.device), states.shape[1])
        starts, ends = self.head.edges(states, real)
        phrases = self.head.spans(starts, ends).sigmoid() if decoder == "chart" else None
        if phrases is not None:
            binary = _decode_chart(phrases, lengths)
        else:
            binary = self._split_distances(states, lengths, decoder)
        if self.labelled:
            brackets = self._label(starts, ends, phrases, binary)
        else:
            brackets = [Tree.unlabelled(len(tree) + 1, tree).brackets for tree in binary]
        tag_ids = self.head.tags(states).argmax(dim=-1).tolist()
        return [
            Tree(tuple(self.tags[tag] for tag in tags[:length]), tree)
            for tags, length, tree in zip(tag_ids, lengths, brackets, strict=True)
        ]

    def _split_distances(self, states: Tensor, lengths: list[int], name: str) -> list[list[Extent]]:
        latent, heights = self.head.distances(states)
        if name == "latent":
            return [
                list(split_biased(d[:n])) for d, n in zip(latent.tolist(), lengths, strict=True)
            ]
        gaps = (heights if name == "gap" else latent[:, 1:]).tolist()
        return [list(split_unbiased(d[: n - 1])) for d, n in zip(gaps, lengths, strict=True)]

    def _label(
        self, starts: Tensor, ends: Tensor, phrases: Tensor | None, binary: list[list[Extent]]
    ) -> list[tuple[Bracket, ...]]:
        """Give each node and word its label chain. Dropping those with none makes trees n-ary."""
        offered = [[*tree, *((k, k + 1) for k in range(len(tree) + 1))] for tree in binary]
        spans = _span_index(offered, starts.device)
        probabilities = self.head.chains(starts, ends, spans).softmax(dim=-1)
        is_phrase = 1 - probabilities[:, 0]
        if phrases is not None:
            is_phrase = (is_phrase + phrases[spans.unbind(1)]) / 2
        roots = torch.tensor([len(tree) for tree in binary], device=spans.device)[spans[:, 0]]
        keep = (is_phrase > _KEEP_PROBABILITY) | (spans[:, 2] - spans[:, 1] == roots)
        chain_ids = 1 + probabilities[keep, 1:].argmax(dim=-1)
        brackets: list[list[Bracket]] = [[] for _ in binary]
        for (row, first, last), chain in zip(spans[keep].tolist(), chain_ids.tolist(), strict=True):
            brackets[row] += [Bracket(first, last + 1, label) for label in self.chains[chain]]
        return [pre_order(tree) for tree in brackets]


def _decode_chart(phrases: Tensor, lengths: Sequence[int]) -> list[list[Extent]]:
    """Summing probabilities, [batch, first, last], maximises the expected right brackets."""
    return best_trees(nn.functional.pad(phrases, (1, 0, 0, 1)).cpu().numpy(), lengths)


def _span_index(trees: Sequence[Iterable[Extent]], device: torch.device) -> Tensor:
    """[spans, 3]: sentence, first word, last word."""
    flat = [
        v for row, tree in enumerate(trees) for start, end in tree for v in (row, start, end - 1)
    ]
    return pad_ids([flat], device).view(-1, 3)


def _join(parts: list[Tree]) -> Tree:
    """Put the trees of a long sentence's windows under one root, labelled like the first."""
    if len(parts) == 1:
        return parts[0]
    tags: list[str] = []
    brackets = []
    for part in parts:
        brackets += [Bracket(len(tags) + s, len(tags) + e, label) for s, e, label in part.brackets]
        tags += part.tags
    root = [Bracket(0, len(tags), brackets[0].label)] if brackets else []
    return Tree(tuple(tags), (*root, *brackets))
