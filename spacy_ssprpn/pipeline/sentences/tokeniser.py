"""Extends spaCy's tokeniser for text as people have it: with markup, odd marks and few spaces."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from spacy import registry
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import (
    compile_infix_regex,
    compile_prefix_regex,
    compile_suffix_regex,
    get_lang_class,
)
from spacy.vocab import Vocab, create_vocab

from ...structures.words import APOSTROPHES, BREAK_POINT, SOFT_HYPHEN
from .edits import Edit, compose_accents, tokenise_edited
from .markup import find_markup

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy_ssprpn.Tokenizer.v1"}}}
# spaCy caches only the first 10,000 chunks that it meets, and tokenises all others anew each time.
_CACHED_CHUNKS = 50_000
_MOST_STRINGS = 100_000

# spaCy splits only the contractions that it lists, in lower case and with two of the apostrophes.
CONTRACTION = rf"(?<=[A-Za-z])(?i:n[{APOSTROPHES}]t|[{APOSTROPHES}](?:s|d|m|ll|re|ve))"
_NEXT_WORD = r"(?=(?:[A-Z][a-z]+|[AI])\b)"
MISSING_SPACE = (
    r"""(?<=[\w)"”’])[?!]+(?!(?:ll|re|ve)$)(?=["“]?(?:[A-Za-z]{2,}|[AI])(?:$|[-'’,]))""",  # open?We
    rf"(?:(?<=[\d)\]%])|(?<=[A-Z][A-Z]))\.{_NEXT_WORD}",  # 4.No, NASA.The
    rf"(?:(?<=\.[A-Z]\.)|(?<=\.m\.))(?!.\.){_NEXT_WORD}",  # U.S.The
    rf"""(?:(?<=\w)[.?!](?=["”)][A-Z])|(?<=[.?!])["”)]{_NEXT_WORD})""",  # done."The, 1.)Open
)

_NUMBER = r"(?<!\d)\d{1,3}(?:，\d{3})+(?!\d)(?:．\d+)?|(?<!\d)\d+(?:[．：]\d+)+"
_FULL_WIDTH = "，。．｡、､！？；：（）［］｛｝＂「」『』【】〔〕《》〈〉"
_HAS_TROUBLE = re.compile(f"[{SOFT_HYPHEN}{_FULL_WIDTH}]")
_TROUBLE = re.compile(
    rf"(?P<hyphen>[^\s\xad]{BREAK_POINT.pattern})|{_NUMBER}|(?P<mark>[{_FULL_WIDTH}])"
)
# spaCy's time grows with the square of a run of marks, and of any chunk that is very long.
_MOST_MARKS, _LONGEST_CHUNK = 32, 2000
_MARKS = re.compile(rf"(?![-.]{{{_MOST_MARKS}}})(?:['’][sS]|[^\w\s]|_){{{_MOST_MARKS}}}")
_LONG_CHUNK = re.compile(rf"\S{{{_MOST_MARKS},{_LONGEST_CHUNK}}}")


class ProseTokeniser(Tokenizer):
    """Tokenises a text as if it had no markup. The Doc's text is the given text, unchanged."""

    def __call__(self, text: str) -> Doc:
        return tokenise_edited(super().__call__, text, find_markup, *_TIDYING)

    def tokenise_plain(self, text: str) -> Doc:
        """Tokenise a text whose markup has been removed."""
        return tokenise_edited(super().__call__, text, *_TIDYING)


def _tidy_marks(text: str) -> Iterator[Edit]:
    """Yield the edits that remove soft hyphens, and put spaces around full-width marks."""
    for found in _TROUBLE.finditer(text) if _HAS_TROUBLE.search(text) else ():
        if found["hyphen"]:
            yield *found.span(), found[0][0]
        elif found["mark"]:
            yield from ((edge, edge, " ") for edge in found.span())


def _cut_long_chunks(text: str) -> Iterator[Edit]:
    """Yield the edits that put spaces into long runs of marks, and into very long words."""
    if max(map(len, text.split()), default=0) > _MOST_MARKS:
        for chunk in _LONG_CHUNK.finditer(text):
            cuts = [run.end() for run in _MARKS.finditer(text, *chunk.span())]
            cuts += [chunk.end()] * (len(chunk[0]) == _LONGEST_CHUNK)
            yield from ((cut, cut, " ") for cut in cuts)


_TIDYING = (compose_accents, _tidy_marks, _cut_long_chunks)


@registry.tokenizers("spacy_ssprpn.Tokenizer.v1")
def prose_tokeniser() -> Callable[[Language], ProseTokeniser]:
    return make_tokeniser


def make_tokeniser(nlp: Language) -> ProseTokeniser:
    """Return our tokeniser for a pipeline's language and Vocab."""
    return _tokeniser(type(nlp), nlp.vocab)


def tokeniser_for(lang: str) -> ProseTokeniser:
    """Return a tokeniser for the language that belongs to no pipeline."""
    # Its Vocab is beyond the reach of the user's `memory_zone`, so it must not grow for ever.
    if len(_own_tokeniser(lang).vocab.strings) > _MOST_STRINGS:
        _own_tokeniser.cache_clear()
    return _own_tokeniser(lang)


@cache
def _own_tokeniser(lang: str) -> ProseTokeniser:
    language = get_lang_class(lang or "xx")
    return _tokeniser(language, create_vocab(language.lang, language.Defaults))


def _negations_in_capitals(rules: dict[str, list[dict]]) -> dict[str, list[dict]]:
    """Return rules that split "DIDNT" as spaCy's own split "didnt"."""
    return {
        word.upper(): [piece | {ORTH: piece[ORTH].upper()} for piece in pieces]
        for word, pieces in rules.items()
        if pieces[-1][ORTH] == "nt"
    }


def _tokeniser(language: type[Language], vocab: Vocab) -> ProseTokeniser:
    defaults = language.Defaults
    suffixes, infixes = list(defaults.suffixes or ()), list(defaults.infixes or ())
    token_match, rules = defaults.token_match, defaults.tokenizer_exceptions
    if language.lang == "en":
        infixes += MISSING_SPACE
        rules = rules | _negations_in_capitals(rules)
        # Two shortcuts past spaCy's long patterns, which change no token: a run of letters has no
        # affix, and no suffix opens with two small letters unless it is a unit after a number.
        token_match = re.compile(r"[A-Za-z]+\Z").match
        any_suffix = "|".join(map(str, [*suffixes, CONTRACTION]))
        suffixes = [rf"(?:(?<=\d)|(?![a-z][a-z]))(?:{any_suffix})"]
    return ProseTokeniser(
        vocab,
        rules=rules,
        prefix_search=compile_prefix_regex(defaults.prefixes or ()).search,
        suffix_search=compile_suffix_regex(suffixes).search,
        infix_finditer=compile_infix_regex(infixes).finditer,
        token_match=token_match,
        url_match=defaults.url_match,
        max_cache_size=_CACHED_CHUNKS,
    )
