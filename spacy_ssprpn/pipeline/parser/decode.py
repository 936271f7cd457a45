"""Turns the parser's scores into trees."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from ...errors import SettingError
from ...structures.trees import UNLABELLED, Bracket, Extent, Tree
from ..layers.basic import to_device
from .chart import best_trees
from .distances import split_latent, split_unbiased
from .labels import TreeLabels
from .network import ParserHead, ParserScores

DECODERS = ("chart", "gap", "latent", "latent_unbiased")
_KEEP_PROBABILITY = 0.45
# The chain classifier is not asked about spans to which the span scorer gives less than this.
_HOPELESS = 0.002
_PROBABILITY_DIGITS = 3


class _Brackets(NamedTuple):
    """Holds the brackets of a whole batch, sentence by sentence and in pre-order."""

    spans: np.ndarray  # [brackets, 3]: sentence, first word, last word
    labels: Iterable[str]
    probabilities: np.ndarray | None
    functions: Iterable[tuple[str, ...]] | None = None


def check_decoder_name(decoder: str) -> None:
    if decoder not in DECODERS:
        raise SettingError(f'decoder must be one of {", ".join(DECODERS)}, not "{decoder}"')


def decode_trees(
    head: ParserHead, scores: ParserScores, labels: TreeLabels, decoder: str
) -> list[Tree]:
    """Return the tree of each sentence. The device only scores, and NumPy makes every choice."""
    lengths = scores.lengths
    if decoder == "chart":
        # Summing probabilities maximises the expected number of right brackets.
        table = nn.functional.pad(scores.phrases.sigmoid(), (1, 0, 0, 1)).cpu().numpy()
        binary = best_trees(table, lengths)
    else:
        table, binary = None, _split_distances(head, scores, decoder)
    # A one-word sentence has a root too.
    spans = _nodes(binary, lengths if labels.labelled else [int(n == 1) for n in lengths])
    row, first, last = spans.T
    is_root = last - first + 1 == np.array(lengths)[row]
    is_phrase = None if table is None else table[row, first, last + 1]
    if labels.labelled:
        if is_phrase is not None:
            asked = is_root | (is_phrase > _HOPELESS)
            spans, is_root, is_phrase = spans[asked], is_root[asked], is_phrase[asked]
        brackets = _label(head, scores, labels, spans, is_root, is_phrase)
    else:
        probabilities = None if is_phrase is None else np.where(is_root, 1, is_phrase)
        brackets = _Brackets(spans, repeat(UNLABELLED, len(spans)), probabilities)
    best_tags = scores.tags.argmax(dim=-1).cpu().numpy()
    tags = np.array(labels.tags, object)[best_tags].tolist()
    return _trees([tuple(each[:n]) for each, n in zip(tags, lengths, strict=True)], brackets)


def _split_distances(head: ParserHead, scores: ParserScores, name: str) -> list[list[Extent]]:
    latent, heights = head.distances(scores.states)
    rows = zip((heights if name == "gap" else latent).tolist(), scores.lengths, strict=True)
    if name == "gap":
        return [list(split_unbiased(gaps[: length - 1])) for gaps, length in rows]
    return [list(split_latent(distances[:length], name)) for distances, length in rows]


def _nodes(binary: list[list[Extent]], leaves: Sequence[int]) -> np.ndarray:
    """List each tree's phrases and its first `leaves` words, in pre-order as [nodes, 3]."""
    rows = np.arange(len(binary))
    start, end = np.fromiter(chain.from_iterable(chain.from_iterable(binary)), int).reshape(-1, 2).T
    leaf_rows, words = np.nonzero(np.arange(max(leaves)) < np.array(leaves)[:, None])
    inner = rows.repeat([len(tree) for tree in binary]), start, end - 1
    row, first, last = nodes = np.concatenate([inner, (leaf_rows, words, words)], axis=1)
    return nodes.T[np.lexsort((-last, first, row))]


def _label(
    head: ParserHead,
    scores: ParserScores,
    labels: TreeLabels,
    spans: np.ndarray,
    is_root: np.ndarray,
    by_span_scorer: np.ndarray | None,
) -> _Brackets:
    """Give each node and word its label chain. Dropping those with none makes trees n-ary.

    A bracket's probability is P(the span is a phrase) P(its chain has the label | a phrase).
    """
    device = scores.states.device
    logits = head.chains(scores.starts, scores.ends, to_device(spans, device))
    is_phrase = 1 - logits.softmax(dim=-1)[:, 0].cpu().numpy()
    if by_span_scorer is not None:
        is_phrase = (is_phrase + by_span_scorer) / 2
    is_phrase[is_root] = 1
    (kept,) = (is_phrase > _KEEP_PROBABILITY).nonzero()
    chains = logits[:, 1:].index_select(0, to_device(kept, device)).softmax(dim=-1)
    of_label = (chains @ to_device(labels.chain_holds, device)).cpu().numpy()  # [kept, labels]
    best_chains = labels.chain_phrases[chains.argmax(dim=-1).cpu().numpy()]  # [kept, longest]

    owners, depths = (best_chains >= 0).nonzero()  # of each bracket
    nodes, phrases = kept[owners], best_chains[owners, depths]
    spans = spans[nodes]
    functions = None
    if labels.has_functions:
        places = to_device(spans, device), to_device(phrases, device)
        best = head.functions(scores.states, scores.real, *places).argmax(dim=-1).tolist()
        functions = map(labels.functions.__getitem__, best)
    names = map(labels.phrases.__getitem__, phrases.tolist())
    return _Brackets(spans, names, is_phrase[nodes] * of_label[owners, phrases], functions)


def _trees(tags: list[tuple[str, ...]], found: _Brackets) -> list[Tree]:
    row, first, last = found.spans.T
    counts = np.bincount(row, minlength=len(tags)).tolist()

    def by_tree(values: Iterable[Any] | None) -> Iterator[Any]:
        if values is None:
            return repeat(None)
        remaining = iter(values)
        return (tuple(islice(remaining, count)) for count in counts)

    brackets = map(Bracket, first.tolist(), (last + 1).tolist(), found.labels)
    probabilities = None
    if found.probabilities is not None:
        capped = np.minimum(found.probabilities, 1, dtype=float)
        probabilities = capped.round(_PROBABILITY_DIGITS).tolist()
    return list(map(Tree, tags, *map(by_tree, (brackets, found.functions, probabilities))))


def join_windows(parts: list[Tree]) -> Tree:
    """Put the trees of a long sentence's windows under one root, labelled like the first."""
    if len(parts) == 1:
        return parts[0]
    if not parts:
        return Tree((), ())
    tags: list[str] = []
    brackets = []
    for part in parts:
        brackets += [Bracket(len(tags) + s, len(tags) + e, label) for s, e, label in part.brackets]
        tags += part.tags
    functions = ((), *(each for part in parts for each in part.functions or ()))
    probabilities = (1.0, *(each for part in parts for each in part.probabilities or ()))
    return Tree(
        tuple(tags),
        (Bracket(0, len(tags), brackets[0].label), *brackets),
        parts[0].functions and functions,
        parts[0].probabilities and probabilities,
    )
