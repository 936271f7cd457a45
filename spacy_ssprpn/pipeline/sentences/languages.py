"""Provides spaCy's own tokenisers for the languages that a user trains a parser on."""

from typing import Any

import spacy
from spacy.language import Language

from ...errors import SettingError

# By language or by segmenter: what a packaged pipeline must install to tokenise.
_REQUIREMENTS = {
    "ja": ["sudachipy", "sudachidict_core"],
    "th": ["pythainlp"],
    "vi": ["pyvi"],
    "jieba": ["jieba"],
    "pkuseg": ["spacy-pkuseg"],
}


def blank_pipeline(lang: str, tokenizer: dict[str, Any] | None = None) -> Language:
    """Return an empty pipeline. `tokenizer` holds settings as in spaCy's `[nlp.tokenizer]`."""
    try:
        nlp = spacy.blank(lang.lower(), config={"nlp": {"tokenizer": tokenizer or {}}})
    except (ImportError, ValueError) as error:
        raise SettingError(f'spaCy cannot tokenise the language "{lang}": {error}') from None
    key = (tokenizer or {}).get("segmenter") or ("" if tokenizer else nlp.lang)
    if key in _REQUIREMENTS:
        nlp.meta["requirements"] = list(_REQUIREMENTS[key])
    return nlp


def check_finds_words(lang: str, tokenizer: dict[str, Any]) -> None:
    """Refuse a default tokeniser that gives single characters, unless the user asked for it."""
    probe = "word"
    if len(blank_pipeline(lang, tokenizer).make_doc(probe)) == len(probe) and not tokenizer:
        raise SettingError(
            f'spaCy\'s default tokeniser for "{lang}" gives single characters, and the parser '
            "needs words. Install a segmenter and name it, as in "
            """--set 'text.tokenizer={"segmenter": "jieba"}'. For text that always comes with """
            'spaces between its words, use --lang xx. To parse characters, name "char".'
        )
