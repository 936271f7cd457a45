"""Finds the node of a sentence's tree that a Span stands for."""

from dataclasses import dataclass

from spacy.tokens import Span

from ...structures.trees import Bracket, Tree
from ..sentences import DocSentence, marked_sentences


@dataclass(frozen=True)
class Constituent:
    """Represents a node by its words, `start` up to `end`: a sentence, a phrase or one word."""

    sentence: DocSentence
    tree: Tree
    start: int
    end: int

    def words(self) -> list[str]:
        return list(self.sentence.words[self.start : self.end])

    def subtree(self) -> Tree:
        """Return the part of the tree that lies inside, counting from its own first word."""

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
        """Return the indices of the phrases over exactly these words, preferring this label."""
        brackets = self.tree.brackets
        chain = [k for k, each in enumerate(brackets) if each[:2] == (self.start, self.end)]
        return [k for k in chain if brackets[k].label == label] or chain


def words_of(span: Span) -> list[tuple[DocSentence, range]]:
    """Return each sentence that has words in `span`, with the positions of those words."""
    sentences = (sentence.by_token() for sentence in marked_sentences(span))
    return [(each, words) for each in sentences if (words := each.words_in(span.start, span.end))]


def locate(span: Span) -> Constituent | None:
    """Return the node that has exactly the words of `span`, or None if there is none."""
    found = words_of(span)
    if len(found) != 1:
        return None
    ((sentence, words),) = found
    tree, extent = sentence.tree, (words.start, words.stop)
    if len(words) in (1, len(sentence)) or any(each[:2] == extent for each in tree.brackets):
        return Constituent(sentence, tree, *extent)
    return None
