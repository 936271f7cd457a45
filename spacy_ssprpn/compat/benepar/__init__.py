"""benepar's attributes for spaCy and its parser for NLTK, from our models."""

from .attributes import NonConstituentException, register_benepar_extensions
from .parser import InputSentence, Parser, download

__all__ = [
    "InputSentence",
    "NonConstituentException",
    "Parser",
    "download",
    "register_benepar_extensions",
]
