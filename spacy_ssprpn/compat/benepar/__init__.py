"""Offers benepar's attributes for spaCy and its parser for NLTK, on our models."""

from ...annotations.phrases.benepar import NonConstituentException, register_benepar_extensions
from .parser import InputSentence, Parser, download

__all__ = [
    "InputSentence",
    "NonConstituentException",
    "Parser",
    "download",
    "register_benepar_extensions",
]
