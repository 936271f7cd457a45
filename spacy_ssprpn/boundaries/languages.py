"""spaCy's own tokenisers, for the languages that a user trains a parser on."""

from typing import Any

import spacy
from spacy.language import Language

from ..errors import SettingError


def blank_pipeline(lang: str, tokenizer: dict[str, Any] | None = None) -> Language:
    """`tokenizer` holds settings of the language's tokeniser, as in spaCy's `[nlp.tokenizer]`."""
    try:
        return spacy.blank(lang.lower(), config={"nlp": {"tokenizer": tokenizer or {}}})
    except (ImportError, ValueError) as error:
        raise SettingError(f'spaCy cannot tokenise the language "{lang}": {error}') from None
