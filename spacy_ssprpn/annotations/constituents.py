"""Finding the node of a sentence's tree that a Span stands for."""

from dataclasses import dataclass

from spacy.tokens import Span, Token

from ..structures.trees import Bracket, Tree
from .segmentation import is_word, marked_sentences
from .store import require_tree


@dataclass(frozen=True)
class Constituent:
    """Words `start` up to `end` of a sentence: all of it, a phrase or a single word."""

    tokens: list[Token]
    tree: Tree
    start: int
    end: int

    def words(self) -> list[str]:
        return [token.text for token in self.tokens[self.start : self.end]]

    def subtree(self) -> Tree:
        def move(bracket: Bracket) -> Bracket | None:
            start, end, label = bracket
            inside = self.start <= start and end <= self.end
            return Bracket(start - self.start, end - self.start, label) if inside else None

        return self.tree.remapped(self.tree.tags[self.start : self.end], move)

    def functions(self, label: str) -> tuple[str, ...]:
        tags = self.tree.functions
        return tuple(tag for k in self._brackets(label) for tag in tags[k]) if tags else ()

    def probability(self, label: str) -> float | None:
        brackets, probabilities = self._brackets(label), self.tree.probabilities
        return probabilities[brackets[0]] if brackets and probabilities else None

    def _brackets(self, label: str) -> list[int]:
        """Those of the unary chain with this label, or all of it if none has."""
        brackets = self.tree.brackets
        chain = [k for k, each in enumerate(brackets) if each[:2] == (self.start, self.end)]
        return [k for k in chain if brackets[k].label == label] or chain


def locate(span: Span) -> Constituent | None:
    """White space at the edges of `span` is ignored."""
    words = [token for token in span if is_word(token)]
    if not words:
        return None
    tokens, *others = marked_sentences(span.doc[words[0].i : words[-1].i + 1])
    if others:
        return None
    tree = require_tree(tokens)
    start = next(index for index, token in enumerate(tokens) if token.i == words[0].i)
    end = start + len(words)
    if len(words) in (1, len(tokens)) or any(each[:2] == (start, end) for each in tree.brackets):
        return Constituent(tokens, tree, start, end)
    return None
