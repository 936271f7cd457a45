"""Presents one sentence of a Doc to the rules. Each step runs when it is first needed."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from spacy.tokens import Span, Token

from ..errors import AnnotationError
from ..structures.frames import Frame
from ..structures.trees import Tree
from .phrases.syntax import Syntax, has_labels
from .segmentation import DocSentence
from .store import require_frames, require_tree

# A Doc loaded with a bare Vocab has no language.
_ENGLISH = ("en", "xx", "")
# Events, triples and heads are often read one after another. The keys are values, so that
# nothing can go stale.
_syntax_of = lru_cache(maxsize=64)(Syntax)


class Analysis:
    """Gives the rules a sentence's words, tree and frames, whatever tokens have been merged."""

    def __init__(self, tokens: DocSentence) -> None:
        self.tokens = tokens

    @cached_property
    def words(self) -> tuple[str, ...]:
        return self.tokens.intended

    @cached_property
    def frames(self) -> tuple[Frame, ...]:
        return require_frames(self.tokens)

    @cached_property
    def tree(self) -> Tree:
        return require_tree(self.tokens)

    @cached_property
    def syntax(self) -> Syntax:
        """Return the tree as linked nodes, or raise an error if the rules cannot read it."""
        if obstacle := obstacle_to_rules(self.tokens, self.tree):
            raise AnnotationError(f"Heads, clauses, events and triples need {obstacle}.")
        return _syntax_of(self.words, self.tree)

    def span(self, start: int, end: int, label: str = "") -> Span:
        return self.tokens.span(start, end, label)


def obstacle_to_rules(tokens: Sequence[Token], tree: Tree) -> str | None:
    """What the rules need and this sentence lacks, if anything."""
    if not has_labels(tree):
        return (
            "labels, and this tree has only X: its parser learned from raw text. Use a parser "
            "that learned from a treebank"
        )
    language = tokens[0].doc.vocab.lang
    return None if language in _ENGLISH else f"English, and this Doc's language is {language!r}"
