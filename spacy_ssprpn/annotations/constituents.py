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
