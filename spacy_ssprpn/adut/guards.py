"""Calls a base or a transformation, which may be a user's, so that a failure names it."""

from collections.abc import Sequence

from ..errors import SsprpnError
from ..pipeline.components.weights import Weights
from ..structures.frames import Query, ScoredFrame
from .protocol import Base
from .variants import Target, Transformation, Variant

QUOTED_CHARACTERS = 300


class AdutError(SsprpnError):
    """Reports that a base or a transformation failed. Its own exception is the `__cause__`."""


def run_transformation(name: str, transformation: Transformation, target: Target) -> list[Variant]:
    try:
        variants = list(transformation(target))
        for variant in variants:
            for origin in filter(None, set(variant.origins)):
                if not 0 <= origin[0] < origin[1] <= len(target.words):
                    raise ValueError(f"the origin {origin} is no span of the sentence")
    except SsprpnError:
        raise
    except Exception as error:
        where = _quoted(target.words)
        raise AdutError(f"The transformation {name!r} failed on {where}: {error!r}") from error
    return variants


def ask_base(
    base: Base, queries: Sequence[Query], sources: Sequence[Sequence[str]] | None = None
) -> list[list[ScoredFrame]]:
    """Return the base's answers, checked. The queries may be variants of `sources`."""
    try:
        return _checked_answers(base, queries) if queries else []
    except SsprpnError:
        raise
    except Exception as batch_error:
        name = base.name
        for index, query in enumerate(queries):
            try:
                _checked_answers(base, [query])
            except Exception as error:
                where = _quoted(query.words)
                where += f", a variant of {_quoted(sources[index])}" if sources else ""
                raise AdutError(f"The base {name!r} failed on {where}: {error!r}") from error
        raise AdutError(
            f"The base {name!r} failed on the batch of {len(queries)} sentences that begins with "
            f"{_quoted(queries[0].words)}, though on none of them alone: {batch_error!r}"
        ) from batch_error


def _checked_answers(base: Base, queries: Sequence[Query]) -> list[list[ScoredFrame]]:
    answers = base.label(queries)
    if isinstance(base, Weights):  # Our own labeller needs no checks.
        return answers
    if len(answers) != len(queries):
        raise ValueError(f"{len(queries)} queries got {len(answers)} answers")
    for query, frames in zip(queries, answers, strict=True):
        for frame in frames:
            for start, end in ((frame.predicate, frame.predicate + 1), *frame.spans):
                if not 0 <= start < end <= len(query.words):
                    raise ValueError(f"({start}, {end}) is no span of the sentence")
    return answers


def _quoted(words: Sequence[str]) -> str:
    text = " ".join(words)
    return repr(text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "…")
