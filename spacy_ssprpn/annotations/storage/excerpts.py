"""Keeps the records of other sentences out of `Span.as_doc(copy_user_data=True)`."""

import ctypes
import gc
from functools import wraps
from typing import Any

from spacy.tokens import Doc, Span

from .records import mark_lost, our_entries, text_length
from .upgrade import upgrade

_spacys_as_doc = Span.as_doc


def trim_excerpts() -> None:
    """Make `Span.as_doc` drop our records of text outside the span. Other user data is untouched.

    spaCy copies every record and offers no hook. Span is a compiled class that refuses
    assignment, so the wrapper is put into the class's own dictionary.
    """
    (attributes,) = gc.get_referents(vars(Span))
    attributes["as_doc"] = _as_doc
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(Span))


@wraps(_spacys_as_doc)
def _as_doc(span: Span, **options: Any) -> Doc:
    excerpt = _spacys_as_doc(span, **options)
    upgrade(excerpt)
    length = text_length(excerpt)
    for key, entry in our_entries(excerpt):
        start, end = max(key[2], 0), min(key[3], length)
        if (start, end) != key[2:]:
            del excerpt.user_data[key]
            if start < end:
                mark_lost(excerpt, start, end, entry)
    return excerpt
