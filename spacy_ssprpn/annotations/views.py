"""Stored analyses as spaCy Tokens and Spans."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy.tokens import Span, Token

from ..structures.frames import Frame


@dataclass(frozen=True)
class DocArgument:
    label: str
    span: Span
    score: float


@dataclass(frozen=True)
class DocFrame:
    """`particles` are the other words of the predicate, such as "up" in "give it up"."""

    predicate: Token
    roleset: str
    arguments: list[DocArgument]
    particles: list[Token]

    def __str__(self) -> str:
        roles = ", ".join(f"{each.label}={each.span.text!r}" for each in self.arguments)
        return f"{self.roleset}({roles})"


def span_of(tokens: Sequence[Token], start: int, end: int, label: str = "") -> Span:
    """The Span from word `start` up to word `end` of a sentence, with the spaces in between."""
    return Span(tokens[start].doc, tokens[start].i, tokens[end - 1].i + 1, label)


def view_frame(tokens: Sequence[Token], frame: Frame) -> DocFrame:
    arguments = [
        DocArgument(label, span_of(tokens, start, end, label), score)
        for start, end, label, score in frame.arguments
    ]
    particles = [tokens[index] for index in frame.particles]
    return DocFrame(tokens[frame.predicate], frame.roleset, arguments, particles)
