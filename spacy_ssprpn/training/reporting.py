"""Scores bare models on gold sentences, for the lines that training prints."""

from collections.abc import Sequence
from dataclasses import replace

from ..pipeline.labeller.model import Labeller
from ..pipeline.models.base import Model
from ..pipeline.parser.model import Parser
from ..scoring.brackets import evalb
from ..scoring.roles import score_roles
from ..structures.frames import Query
from ..structures.sentences import Sentence


def model_score(model: Model, gold: Sequence[Sentence]) -> float:
    """Return labelled bracket F1, or role F1 with the predicates given, as a percentage."""
    if isinstance(model, Parser):
        trees = model.parse([sentence.words for sentence in gold])
        return 100 * evalb(gold, [replace(s, tree=t) for s, t in zip(gold, trees, strict=True)]).f1
    assert isinstance(model, Labeller)
    return 100 * score_roles(gold, relabelled(model, gold)).f1


def relabelled(labeller: Labeller, gold: Sequence[Sentence]) -> list[Sentence]:
    """Return the sentences with the labeller's frames for their gold predicates."""
    queries = [Query(s.words, tuple(frame.predicate for frame in s.frames or ())) for s in gold]
    return [replace(s, frames=f) for s, f in zip(gold, labeller.frames(queries), strict=True)]


def describe_scores(models: Sequence[Model], sentences: Sequence[Sentence]) -> str:
    names = {Parser: "bracket F1 {:.2f}", Labeller: "role F1 {:.2f} (predicates given)"}
    return ", ".join(
        names[type(model)].format(model_score(model, gold))
        for model in models
        if (gold := [sentence for sentence in sentences if model.learns_from(sentence)])
    )
