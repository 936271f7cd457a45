"""Scores the links from each pronoun to the mentions around it, from an encoder's states."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, from_numpy, nn

from .mentions import FORMS, GENDERS, NAME, OBJECT, POSSESSIVE, SUBJECT, Mention, Mentions

IMPOSSIBLE, _VETO = -1e4, -4.0
# A pronoun looks this many mentions back, and a few ahead within its sentence.
_STEPS = np.array([*range(-110, 0), *range(1, 9)])
_CANDIDATES = 16
_OWN_VALUES, _OF_CANDIDATE, _OF_PRONOUN = (
    [Mention._fields.index(name) for name in names.split()]
    for names in (
        "kind setting salience is_quoted",
        "head clause reach scope sentence depth quotes",  # Each of these is measured
        "head clause end end sentence depth quotes",  # from the one below it.
    )
)
_EDGES = np.array([-256, -128, -64, -32, -16, -10, -6, -4, -3, -2, -1, 0, 1, 2, 4, 8, 16])
_BUCKETS = 24


class Links(NamedTuple):
    """Holds the scorer's output. Mentions are given by their rows."""

    candidates: np.ndarray  # [pronouns, candidates]
    scores: Tensor  # [pronouns, candidates + 1]: the last is for linking to nothing
    votes: Tensor  # [pronouns, candidates]: for or against the whole chain of a candidate
    window: np.ndarray  # [pronouns, steps]: the mentions that the candidates were picked from
    rough_scores: Tensor  # [pronouns, steps]
    genders: Tensor  # [mentions, GENDERS]: how well each gender and number suits each mention


class LinkScorer(nn.Module):
    """Picks candidates by agreement and distance, and then scores each with two small layers."""

    def __init__(self, width: int, size: int = 48, hidden: int = 64) -> None:
        super().__init__()
        self.heads = nn.Linear(width, size)
        self.starts = nn.Linear(width, size // 4)
        self.pieces = nn.Linear(width, size // 4)
        self.values = nn.EmbeddingBag((len(_OWN_VALUES) + 1) * _BUCKETS, hidden, mode="sum")
        self.mention = nn.Linear(size + 3 * (size // 4), hidden)
        self.gender = nn.Linear(hidden, 2 * GENDERS)
        self.nearness = nn.Parameter(-torch.tensor(abs(_STEPS)).log().repeat(GENDERS, 1))
        self.as_candidate = nn.Linear(hidden + GENDERS, 2 * hidden)
        self.as_pronoun = nn.Linear(hidden, 2 * hidden + 1)
        self.relations = nn.EmbeddingBag((len(_OF_PRONOUN) + 3) * _BUCKETS, hidden, mode="sum")
        self.rivals = nn.Linear(hidden, hidden // 2)
        self.pair = nn.Linear(hidden, hidden // 2)
        self.score = nn.Linear(hidden // 2, 2)

    def read(self, states: Tensor, pieces: Tensor) -> Tensor:
        """Reduce what the encoder knows of each mention to a short vector.

        Both inputs are [2, mentions, width]: the states of the mentions' heads and starts, and the
        embeddings of their heads and openers.
        """
        return torch.cat([self.heads(states[0]), self.starts(states[1]), *self.pieces(pieces)], 1)

    def forward(self, mentions: Mentions, read: Tensor) -> Links:
        """Score the links of all pronouns, from what `read` gave for the mentions."""
        columns, pronouns = mentions.columns, mentions.pronouns
        vectors = (self.mention(read) + _sum(self.values, _values(mentions))).relu()
        vectors = nn.functional.dropout(vectors, 0.2, self.training)  # [mentions, hidden]
        # "Smith" takes some of its gender from "Mary Smith".
        own, shared = self.gender(vectors).chunk(2, 1)
        entities, counts = from_numpy(columns.entity), np.bincount(columns.entity)
        pooled = torch.zeros_like(own).index_add(0, entities, shared)[entities]
        genders = own + pooled / from_numpy(counts[columns.entity, None])

        gender, (window, is_barred) = columns.kind[pronouns] // FORMS, _window(mentions)
        rough = genders.take(from_numpy(window * GENDERS + gender[:, None]))
        rough = (rough + self.nearness[from_numpy(gender)]).masked_fill(is_barred, IMPOSSIBLE)
        best, picked = rough.topk(_CANDIDATES)
        steps = _STEPS[picked.numpy()]
        candidates = (pronouns[:, None] + steps).clip(0, len(vectors) - 1)

        offered = self.as_candidate(torch.cat([vectors, genders], 1))
        plain, matched = nn.functional.embedding(from_numpy(candidates), offered).chunk(2, 2)
        asking = self.as_pronoun(vectors[from_numpy(pronouns)])[:, None]
        wanted, matching, nothing = asking.split(vectors.shape[1], 2)
        relations, is_ruled_out = _relations(mentions, candidates, steps)
        pairs = (plain + wanted + _sum(self.relations, relations)).addcmul(matched, matching).relu()
        rivals = self.rivals(best.softmax(1)[:, None] @ pairs)
        scores, votes = self.score((self.pair(pairs) + rivals).relu()).unbind(2)
        scores = torch.cat([scores + best + _VETO * is_ruled_out, nothing[:, 0]], 1)
        votes = (votes + _VETO * is_ruled_out) * (best > IMPOSSIBLE)
        return Links(candidates, scores, votes, window, rough, genders)


def _values(mentions: Mentions) -> np.ndarray:
    """Return each mention's own features, and the kind of the next pronoun if it may bind that."""
    columns, pronouns, rows = mentions.columns, mentions.pronouns, np.arange(len(mentions.table))
    following = pronouns.take(pronouns.searchsorted(rows, "right"), mode="clip")
    may_bind = (columns.reach <= (at := columns.head[following])) & (at < columns.scope)
    bound = np.where(may_bind, columns.kind[following], NAME)
    return np.column_stack([mentions.table[:, _OWN_VALUES], bound])


def _window(mentions: Mentions) -> tuple[np.ndarray, Tensor]:
    """Return the mentions around each pronoun, and which of them it must not link to."""
    columns, own = mentions.columns, mentions.pronouns[:, None]
    window = (own + _STEPS).clip(0, len(mentions.table) - 1)
    gender = np.minimum(columns.kind // FORMS, GENDERS)  # A noun phrase may have any.
    theirs = gender[window]
    is_noun = theirs == GENDERS
    before = (columns.doc[window] == columns.doc[own]) & (is_noun | (theirs == gender[own]))
    after = (columns.sentence[window] == columns.sentence[own]) & is_noun
    return window, from_numpy((window != own + _STEPS) | ~np.where(_STEPS < 0, before, after))


def _relations(mentions: Mentions, candidates: Any, steps: Any) -> tuple[np.ndarray, Tensor]:
    """Return how each candidate lies to its pronoun, and whether grammar rules the link out."""
    table, columns, own = mentions.table, mentions.columns, mentions.pronouns[:, None]
    differences = table[:, _OF_CANDIDATE][candidates] - table[:, _OF_PRONOUN][own]
    head, clause, reach, scope = differences.transpose(2, 0, 1)[:4]
    # The candidate may command the pronoun (1), do so within its clause (2), or contain it (3).
    command = (head < 0) * np.where(reach >= 0, 3, (scope >= 0) * (1 + (clause == 0)))
    form = columns.kind[own] % FORMS
    # In "John saw him", an object that is not reflexive cannot be its clause's subject.
    is_object = (columns.setting[own] == OBJECT) & (form < POSSESSIVE)
    is_ruled_out = is_object & (command == 2) & (columns.setting[candidates] == SUBJECT)
    rank = (-steps).argsort(1).argsort(1) - (steps > 0).sum(1, keepdims=True) + _STEPS[-1]
    distances = _EDGES.searchsorted(np.dstack([differences, steps]), "right")
    return np.dstack([distances, command * FORMS + form, rank]), from_numpy(is_ruled_out)


def _sum(embeddings: nn.EmbeddingBag, features: np.ndarray) -> Tensor:
    """Add up an embedding for each feature in the last dimension."""
    *shape, count = features.shape
    rows = np.minimum(features, _BUCKETS - 1) + _BUCKETS * np.arange(count)
    return embeddings(from_numpy(rows.reshape(-1, count))).view(*shape, -1)
