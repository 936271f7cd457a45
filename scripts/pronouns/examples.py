"""Turns texts with gold chains into the inputs and targets of the link scorer."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from spacy_ssprpn.pipeline.pronouns.mentions import FORMS, GROUP, NAME, Mentions
from spacy_ssprpn.pipeline.pronouns.model import Resolver
from spacy_ssprpn.pipeline.sentences.finding import find_all_sentences, model_words
from spacy_ssprpn.structures.trees import Extent

from .corpora import COMPLETE, GAP, LITBANK, WRITTEN, Text

UNKNOWN = -1
# One step of training takes this many of the short passages.
_PASSAGES = 25
# Where a chain has a name, reaching another of its noun phrases is worth this much.
_WITHOUT_NAME = 0.5


class Example(NamedTuple):
    """Holds the mentions of a document, what the scorer reads of them, and their gold chains."""

    corpus: str
    mentions: Mentions
    states: Tensor  # [2, mentions, width], in float16 to save memory
    pieces: Tensor  # likewise
    chains: np.ndarray  # [mentions]: the number of each one's chain, or UNKNOWN


class Targets(NamedTuple):
    """Holds what the loss compares the links with."""

    corefers: Tensor  # [pronouns, mentions]
    is_labelled: Tensor  # [pronouns]: whether the corpus says what each stands for, if anything
    worth: Tensor  # [pronouns, entities]: how good an answer each entity is
    genders: Tensor  # [mentions]: those of the pronouns in each noun phrase's chain, or UNKNOWN
    is_thing: Tensor  # [mentions]: LitBank marks every person, so the rest are none


def make_examples(texts: Iterable[Text], pipe: Any, resolver: Resolver) -> Iterator[Example]:
    """Parse and encode the texts with a parser component, whose encoder is the resolver's."""
    for corpus, group in groupby(texts, lambda text: text.corpus):
        while batch := list(islice(group, _PASSAGES if corpus in (GAP, WRITTEN) else 1)):
            docs = find_all_sentences([text.doc for text in batch], pipe.splitter)
            words = [model_words(sentence) for doc in docs for sentence in doc]
            states = resolver.encode(words)
            parsed = zip(words, pipe.network.parse(words, states=states), strict=True)
            mentions = Mentions(islice(parsed, len(doc)) for doc in docs)
            chains, before = [], 0
            for text, doc in zip(batch, docs, strict=True):
                starts = [start for sentence in doc for start in sentence.starts]
                ends = [end for sentence in doc for end in sentence.ends]
                chains += in_words(text.chains, starts, ends, before)
                before += len(starts)
            if len(mentions.pronouns):
                blocks = zip(*resolver.inputs(mentions, states), strict=True)
                read, pieces = (torch.cat(each, 1).half() for each in blocks)
                yield Example(corpus, mentions, read, pieces, chain_numbers(mentions, chains))


def in_words(
    chains: list[list[Extent]], starts: Sequence[int], ends: Sequence[int], before: int
) -> list[list[Extent]]:
    """Convert mentions from characters to the words with these offsets, after `before` others."""
    return [
        [(before + bisect_right(ends, a), before + bisect_left(starts, b)) for a, b in chain]
        for chain in chains
    ]


def chain_numbers(mentions: Mentions, chains: list[list[Extent]]) -> np.ndarray:
    """Return the gold chain of each of the mentions that we found."""
    columns, numbers = mentions.columns, np.full(len(mentions.table), UNKNOWN)
    gold = [(end - start, start, end, k) for k, chain in enumerate(chains) for start, end in chain]
    # Shorter gold mentions take their rows first, so the first that is left heads a longer one.
    for length, start, end, number in sorted(gold):
        rows = np.arange(*np.searchsorted(columns.head, [start, end]))
        rows = rows[(numbers[rows] == UNKNOWN) & ((columns.kind[rows] >= NAME) | (length == 1))]
        rows = rows[(columns.start[rows] <= start + 1) | (columns.end[rows] == end)]
        is_whole = (columns.start[rows] == start) & (columns.end[rows] <= end)
        if len(rows):
            numbers[rows[np.argmax(is_whole & (columns.kind[rows] == GROUP))]] = number
    return numbers


def targets_of(example: Example) -> Targets:
    """Work out an example's targets."""
    columns, pronouns = example.mentions.columns, example.mentions.pronouns
    chains, is_noun, is_name = example.chains.copy(), columns.kind >= NAME, columns.kind == NAME
    if example.corpus == GAP:  # It marks only one mention of the name.
        for row in np.flatnonzero((chains != UNKNOWN) & is_name):
            chains[columns.entity == columns.entity[row]] = chains[row]
    own = chains[pronouns]
    corefers = (own[:, None] == chains) & (chains != UNKNOWN)
    is_labelled = (own != UNKNOWN) | (example.corpus in COMPLETE)
    if example.corpus == GAP:
        is_labelled &= (corefers & is_noun).any(1)
    has_name = (corefers & is_name).any(1, keepdims=True)
    worth = np.zeros((columns.entity.max() + 1, len(pronouns)), np.float32)
    of_mentions = (corefers & is_noun) * np.where(has_name & ~is_name, _WITHOUT_NAME, 1)
    np.maximum.at(worth, columns.entity, of_mentions.T.astype(np.float32))
    genders = np.full(len(chains), UNKNOWN)
    for chain in set(own) - {UNKNOWN}:
        used = columns.kind[pronouns][own == chain] // FORMS
        genders[(chains == chain) & is_noun] = np.bincount(used).argmax()
    is_thing = (chains == UNKNOWN) & is_noun & (example.corpus == LITBANK)
    return Targets(*map(torch.tensor, (corefers, is_labelled, worth.T, genders, is_thing)))
