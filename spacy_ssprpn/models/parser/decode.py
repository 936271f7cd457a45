"""From the parser's scores to trees."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from ...decoding.chart import best_trees
from ...decoding.distances import split_biased, split_unbiased
from ...errors import SettingError
from ...structures.trees import Bracket, Extent, Tree
from .labels import TreeLabels
from .scores import ParserHead, ParserScores, span_index

DECODERS = ("chart", "gap", "latent", "latent_unbiased")
_KEEP_PROBABILITY = 0.45
_PROBABILITY_DIGITS = 3

_Scored = list[tuple[Bracket, float]]


def check_decoder_name(decoder: str) -> None:
    if decoder not in DECODERS:
        raise SettingError(f'decoder must be one of {", ".join(DECODERS)}, not "{decoder}"')


def decode_trees(
    head: ParserHead, scores: ParserScores, labels: TreeLabels, decoder: str
) -> list[Tree]:
    phrases = scores.phrases.sigmoid() if decoder == "chart" else None
    if phrases is not None:
        binary = decode_chart(phrases, scores.lengths)
    else:
        binary = _split_distances(head, scores, decoder)
    tags = [
        tuple([labels.tags[tag] for tag in row[:length]])
        for row, length in zip(scores.tags.argmax(dim=-1).tolist(), scores.lengths, strict=True)
    ]
    if not labels.labelled:
        return [
            _unlabelled(tags[row], tree, None if phrases is None else phrases[row])
            for row, tree in enumerate(binary)
        ]
    trees = list(map(_tree_of, tags, _label(head, scores, labels, phrases, binary)))
    return _with_functions(head, scores, labels, trees) if labels.has_functions else trees


def decode_chart(phrases: Tensor, lengths: Sequence[int]) -> list[list[Extent]]:
    """Summing probabilities, [batch, first, last], maximises the expected right brackets."""
    return best_trees(nn.functional.pad(phrases, (1, 0, 0, 1)).cpu().numpy(), lengths)


def _split_distances(head: ParserHead, scores: ParserScores, name: str) -> list[list[Extent]]:
    latent, heights = head.distances(scores.states)
    if name == "latent":
        rows = zip(latent.tolist(), scores.lengths, strict=True)
        return [list(split_biased(distances[:length])) for distances, length in rows]
    gaps = (heights if name == "gap" else latent[:, 1:]).tolist()
    return [list(split_unbiased(d[: n - 1])) for d, n in zip(gaps, scores.lengths, strict=True)]


def _unlabelled(tags: tuple[str, ...], binary: list[Extent], phrases: Tensor | None) -> Tree:
    brackets = Tree.unlabelled(len(tags), binary).brackets
    if phrases is None:
        return Tree(tags, brackets)
    table = phrases.cpu().numpy()
    below_root = [(each, float(table[each.start, each.end - 1])) for each in brackets[1:]]
    return _tree_of(tags, [(brackets[0], 1.0), *below_root])


def _label(
    head: ParserHead,
    scores: ParserScores,
    labels: TreeLabels,
    phrases: Tensor | None,
    binary: list[list[Extent]],
) -> list[_Scored]:
    """Give each node and word its label chain. Dropping those with none makes trees n-ary.

    A bracket's probability is P(the span is a phrase) P(its chain has the label | a phrase).
    """
    offered = [[*tree, *((k, k + 1) for k in range(len(tree) + 1))] for tree in binary]
    spans = span_index(offered, scores.starts.device)
    logits = head.chains(scores.starts, scores.ends, spans)
    is_phrase = 1 - logits.softmax(dim=-1)[:, 0]
    if phrases is not None:
        is_phrase = (is_phrase + phrases[spans.unbind(1)]) / 2
    roots = torch.tensor([len(tree) for tree in binary], device=spans.device)[spans[:, 0]]
    is_phrase[spans[:, 2] - spans[:, 1] == roots] = 1
    keep = is_phrase > _KEEP_PROBABILITY
    chains = logits[keep, 1:].softmax(dim=-1)  # [kept spans, chains]
    holds = torch.from_numpy(labels.chain_holds).to(chains.device)
    of_label = (is_phrase[keep, None] * (chains @ holds)).tolist()  # [kept spans, labels]
    found: list[_Scored] = [[] for _ in binary]
    for (row, first, last), chain, probabilities in zip(
        spans[keep].tolist(), chains.argmax(dim=-1).tolist(), of_label, strict=True
    ):
        found[row] += [
            (Bracket(first, last + 1, label), probabilities[labels.phrase_ids[label]])
            for label in labels.chains[1 + chain]
        ]
    return found


def _tree_of(tags: tuple[str, ...], scored: _Scored) -> Tree:
    scored.sort(key=lambda pair: (pair[0].start, -pair[0].end))
    probabilities = tuple([round(min(value, 1.0), _PROBABILITY_DIGITS) for _, value in scored])
    return Tree(tags, tuple([bracket for bracket, _ in scored]), probabilities=probabilities)


def _with_functions(
    head: ParserHead, scores: ParserScores, labels: TreeLabels, trees: list[Tree]
) -> list[Tree]:
    spans = span_index([[each[:2] for each in t.brackets] for t in trees], scores.states.device)
    phrases = spans.new_tensor([labels.phrase_ids[b.label] for t in trees for b in t.brackets])
    best = iter(head.functions(scores.states, scores.real, spans, phrases).argmax(dim=-1).tolist())
    return [
        replace(tree, functions=tuple([labels.functions[next(best)] for _ in tree.brackets]))
        for tree in trees
    ]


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
