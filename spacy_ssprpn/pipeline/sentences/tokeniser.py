"""spaCy's tokeniser, made to part full-width punctuation and to read past soft hyphens."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from spacy import registry
from spacy.lang.en import EnglishDefaults
from spacy.language import BaseDefaults, Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from spacy.vocab import Vocab

from ...structures.words import BREAK_POINT, SOFT_HYPHEN
from .accents import as_if_composed

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy_ssprpn.Tokenizer.v1"}}}
# spaCy keeps the first 10,000 that it meets, and searches every other one anew each time.
_CACHED_CHUNKS = 50_000

_NUMBER = r"(?<!\d)\d{1,3}(?:，\d{3})+(?!\d)(?:．\d+)?|(?<!\d)\d+(?:[．：]\d+)+"
_FULL_WIDTH = "[，。．｡、､！？；：（）［］｛｝＂「」『』【】〔〕《》〈〉]"
_HAS_TROUBLE = re.compile(f"{SOFT_HYPHEN}|{_FULL_WIDTH}")
_TROUBLE = re.compile(f"(?P<hyphen>{BREAK_POINT.pattern})|{_NUMBER}|(?P<mark>{_FULL_WIDTH})")


class ProseTokeniser(Tokenizer):
    """The Doc's text is the given text, unchanged."""

    def __call__(self, text: str) -> Doc:
        return as_if_composed(self._tokenise, text)

    def _tokenise(self, text: str) -> Doc:
        if not _HAS_TROUBLE.search(text):
            return super().__call__(text)
        tidy, origins = _tidied(text)
        tokens = list(super().__call__(tidy))
        edges = [*(origins[token.idx] for token in tokens), len(text)]
        pieces = [text[start:end] for start, end in pairwise(edges)]
        spaces = [bool(t.whitespace_) and p[-1] == " " for t, p in zip(tokens, pieces, strict=True)]
        words = [
            piece[:-1] if space else piece for piece, space in zip(pieces, spaces, strict=True)
        ]
        doc = Doc(self.vocab, words=words, spaces=spaces)
        for token, tidied in zip(doc, tokens, strict=True):
            token.norm_ = tidied.norm_
        return doc


def _tidied(text: str) -> tuple[str, list[int]]:
    """The text without soft hyphens and with full-width marks spaced, and each offset's origin."""
    characters: list[str] = []
    origins: list[int] = []
    done = 0

    def copy_until(end: int) -> None:
        nonlocal done
        characters.extend(text[done:end])
        origins.extend(range(done, end))
        done = end

    for found in _TROUBLE.finditer(text):
        if found["hyphen"]:
            copy_until(found.start())
            done = found.end()
        elif found["mark"]:
            for edge in found.span():
                copy_until(edge)
                if 0 < edge < len(text) and not (characters[-1].isspace() or text[edge].isspace()):
                    characters.append(" ")
                    origins.append(edge)
    copy_until(len(text))
    return "".join(characters), origins


@registry.tokenizers("spacy_ssprpn.Tokenizer.v1")
def prose_tokeniser() -> Callable[[Language], ProseTokeniser]:
    return make_tokeniser


def make_tokeniser(nlp: Language) -> ProseTokeniser:
    return _tokeniser(nlp.vocab, nlp.Defaults)


@cache
def english_tokeniser() -> ProseTokeniser:
    """Return a tokeniser that belongs to no pipeline."""
    return _tokeniser(Vocab(), EnglishDefaults)


def _tokeniser(vocab: Vocab, defaults: type[BaseDefaults]) -> ProseTokeniser:
    return ProseTokeniser(
        vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=compile_prefix_regex(defaults.prefixes or ()).search,
        suffix_search=compile_suffix_regex(defaults.suffixes or ()).search,
        infix_finditer=compile_infix_regex(defaults.infixes or ()).finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
        max_cache_size=_CACHED_CHUNKS,
    )
