"""Adds `pronoun_resolver`, the spaCy component that finds what each pronoun stands for."""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ...annotations.participants.referents import Place, write_referents
from ...annotations.sentences import DocSentence
from ...errors import ModelError
from ...structures.trees import Tree
from ..components.base import Component
from ..components.weights import Weights
from ..models.states import States
from ..models.storage import Files
from ..parser.model import Parser
from ..sentences.finding import model_words
from .mentions import PRONOUNS, Mentions
from .model import Resolver

_PRONOUNS = frozenset(PRONOUNS)


@Language.factory(
    "pronoun_resolver", assigns=["token._.referent"], default_config={"device": "auto"}
)
def make_resolver(nlp: Language, name: str, device: str) -> "ResolverPipe":
    """Create the component, which must come after a parser."""
    if nlp.vocab.lang not in ("en", "xx"):
        raise ModelError(f"{name} is for English, and this pipeline is {nlp.vocab.lang!r}.")
    return ResolverPipe(nlp, name, device)


class _Parsed(NamedTuple):
    sentence: DocSentence
    words: Sequence[str]
    tree: Tree
    states: States | None


class ResolverPipe(Component, Pipe):
    """Links each pronoun to the noun phrase that it stands for.

    It reads the parser's states, or runs the bundled encoder if no bundled scorer can read those.
    So it needs nothing but the package's own files, and a saved pipeline holds none for it.
    """

    def __init__(self, nlp: Language, name: str, device: str) -> None:
        Component.__init__(self, nlp, name, device)
        self.sharing.readers.append(name)
        self._bundled = Weights(Parser)
        self._adopt(self._bundled)
        self._chosen: tuple[Any, Resolver] | None = None

    def resolver_for(self, encoder: Any) -> Resolver:
        """Return a resolver that can read this encoder's states, or else the bundled one."""
        chosen = self._chosen
        if chosen is None or chosen[0] is not encoder:
            resolver = encoder and Resolver.fitting(encoder)
            if not (resolver := resolver or Resolver.fitting(self._bundled.ready().encoder)):
                raise ModelError(f"The weights of {self.name} are damaged. Reinstall spacy-ssprpn.")
            chosen = self._chosen = encoder, resolver
        return chosen[1]

    def _annotate(self, docs: list[Doc]) -> None:
        reading, texts = self._read(docs), []
        for _, group in groupby(zip(*reading, strict=True), lambda pair: id(pair[0].doc)):
            pairs = list(group)
            if not _PRONOUNS.isdisjoint(chain.from_iterable(each.words for each, _ in pairs)):
                texts.append([each for pair in pairs if (each := _parsed(*pair))])
        if any(texts):
            self._resolve(texts)
        self._pass_on(reading)

    def _resolve(self, texts: list[list[_Parsed]]) -> None:
        mentions = Mentions([(each.words, each.tree) for each in text] for text in texts)
        sentences, words, _, states = zip(*chain(*texts), strict=True)
        found: dict[int, int] = {}
        if len(mentions.pronouns):
            resolver = self.resolver_for(next((each.encoder for each in states if each), None))
            found = resolver.resolve(mentions, resolver.encode(words, states))
        links: dict[int, list[tuple[int, Place]]] = {}
        for pronoun in mentions.pronouns.tolist():
            number, at, _ = mentions.place(pronoun)
            own = links.setdefault(number, [])
            if pronoun in found:
                number, start, end = mentions.place(found[pronoun])
                own.append((at, (sentences[number], start, end)))
        for number, own in links.items():
            write_referents(sentences[number], own)

    def _to_files(self) -> dict[str, bytes]:
        return {}

    def _from_files(self, files: Files, source: str) -> None:
        """Read nothing, since nothing was saved."""


def _parsed(sentence: DocSentence, states: States | None) -> _Parsed | None:
    """Gather a sentence's words, tree and states, or return None if it has no tree.

    The words are those that the encoder read, unless respelling has changed their number.
    """
    words = states.words if states and len(states.words) == len(sentence) else model_words(sentence)
    return _Parsed(sentence, words, tree, states) if (tree := sentence.stored_tree) else None
