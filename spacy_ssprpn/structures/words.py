"""What can be told from a word's characters, in any language."""

import unicodedata
from functools import lru_cache

# Unicode files these under punctuation, but they are read aloud as words.
_SPOKEN = frozenset("%‰&@#§％＆＠＃")
# Alone between two words, these join them more often than they part them.
JOINERS = frozenset("-‐‑/־・")


@lru_cache(maxsize=20_000)
def is_punctuation(token: str) -> bool:
    return all((unicodedata.category(c)[0] == "P" or c == "`") and c not in _SPOKEN for c in token)


def composed(text: str) -> str:
    """With each accent joined to its letter. macOS and PDFs often keep the two apart."""
    return unicodedata.normalize("NFC", text)
