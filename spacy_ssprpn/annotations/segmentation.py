"""The sentences of a Doc, each as the list of its words: the tokens that are not white space."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Span, Token


class FoundSentence(Sequence[Token]):
    """Words of a Doc as they were when it was cut up. A Token is made only on request.

    Making every Token, and asking it for its text at each step, would cost as much as decoding.
    """

    def __init__(self, doc: Doc, places: Sequence[int], texts: tuple[str, ...]) -> None:
        self._doc, self._places, self.texts = doc, places, texts

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Token]:
        return (self._doc[place] for place in self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._doc[place] for place in self._places[index]]
        return self._doc[self._places[index]]


def texts_of(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tokens.texts if type(tokens) is FoundSentence else tuple([t.text for t in tokens])


def marked_sentences(span: Span) -> list[list[Token]]:
    """The whole sentences that share a token with `span`. Changes nothing."""
    doc, start, end = span.doc, span.start, span.end
    if start == end:
        return []
    while start > 0 and not doc[start].is_sent_start:
        start -= 1
    while end < len(doc) and not doc[end].is_sent_start:
        end += 1
    sentences: list[list[Token]] = [[]]
    for token in doc[start:end]:
        if token.is_sent_start:
            sentences.append([])
        if is_word(token):
            sentences[-1].append(token)
    return [tokens for tokens in sentences if tokens]


def is_word(token: Token) -> bool:
    """The opposite of `Token.is_space`, which is never set under a Vocab without a language."""
    return not token.text.isspace()
