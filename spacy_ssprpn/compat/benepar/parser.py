"""Offers benepar's interface for NLTK, which turns sentences into trees under `TOP`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc
from spacy.util import minibatch

from ...annotations.plain_data import read_sentences
from ...annotations.printing.brackets import escape
from ...errors import InputError, SettingError
from ...pipeline.loading import keep_only_trees, load_pipeline
from ...pipeline.sentences.finding import mark_one_sentence, tokenise_sentence
from ...structures.trees import Tree

if TYPE_CHECKING:
    from ...annotations.printing.nltk_trees import ParseTree

_ENGLISH_MODELS = frozenset(
    f"benepar_en{version}" for version in ("", "_small", "2", "2_large", "3", "3_large", "3_wsj")
)
_UNESCAPED = {escape(bracket): bracket for bracket in "()[]{}"} | {"``": '"', "''": '"'}


@dataclass
class InputSentence:
    """Holds a tokenised sentence for the parser.

    `escaped_words` and `tags` are copied into the tree, and `space_after` is ignored.
    """

    words: Sequence[str] | None = None
    space_after: Sequence[bool] | None = None
    tags: Sequence[str] | None = None
    escaped_words: Sequence[str] | None = None


Input = InputSentence | str | Sequence[str]


class Parser:
    """Parses sentences into NLTK trees.

    `name` is a spaCy pipeline, or one of benepar's English models, which gives the bundled one.
    """

    def __init__(
        self, name: str | Path | None = None, batch_size: int = 64, language_code: str | None = None
    ) -> None:
        if str(name).startswith("benepar_"):
            download(str(name))
            name = None
        self.nlp = keep_only_trees(load_pipeline(name))
        if language_code not in (None, self.nlp.lang):
            raise SettingError(f"This parser is for {self.nlp.lang!r}, not {language_code!r}.")
        self.batch_size = batch_size

    def parse(self, sentence: Input) -> "ParseTree":
        return next(self.parse_sents([sentence]))

    def parse_sents(self, sents: Iterable[Input] | str) -> Iterator["ParseTree"]:
        """Yield a tree for each sentence. A string is running text, and is split into sentences."""
        if isinstance(sents, str):
            for found in read_sentences(self.nlp(sents)):
                yield _tree(InputSentence(found.words), found.tree)
            return
        for batch in minibatch(map(self._complete, sents), self.batch_size):
            docs = [mark_one_sentence(Doc(self.nlp.vocab, words=each.words)) for each in batch]
            for sentence, doc in zip(batch, self.nlp.pipe(docs), strict=True):
                yield _tree(sentence, read_sentences(doc)[0].tree)

    def _complete(self, given: Input) -> InputSentence:
        if isinstance(given, str):
            given = tokenise_sentence(self.nlp, given)
        sentence = given if isinstance(given, InputSentence) else InputSentence(given)
        if isinstance(sentence.words, str):
            raise InputError("InputSentence takes a list of words; pass a string to parse itself.")
        unescaped = [_UNESCAPED.get(word, word) for word in sentence.escaped_words or ()]
        words = list(sentence.words or unescaped)
        if not words or not all(word.strip() for word in words):
            raise InputError(f"A sentence needs words, none of them blank: {words[:20]}.")
        for name in ("space_after", "tags", "escaped_words"):
            values = getattr(sentence, name)
            if values is not None and len(values) != len(words):
                raise InputError(f"{len(words)} words have {len(values)} {name}: {words[:20]}.")
        return replace(sentence, words=words)


def download(name: str, *args: Any, **kwargs: Any) -> bool:
    """Check a model's name. Nothing is downloaded, as the bundled parser stands in for it."""
    if name not in _ENGLISH_MODELS:
        raise SettingError(
            f"{name!r} is not one of benepar's English models, and only English is bundled. "
            "Train a parser, and pass its pipeline's folder to Parser."
        )
    return True


def _tree(sentence: InputSentence, tree: Tree | None) -> "ParseTree":
    from ...annotations.printing.nltk_trees import ParseTree, to_nltk

    leaves = sentence.escaped_words or [escape(word) for word in sentence.words or ()]
    if tree is None or len(tree) != len(leaves):
        raise SettingError("The parser needs a pipeline that leaves tokens as they are.")
    return ParseTree(
        "TOP", [to_nltk(leaves, replace(tree, tags=tuple(sentence.tags or tree.tags)))]
    )
