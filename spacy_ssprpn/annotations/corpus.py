"""Reads and writes annotated sentences as `.spacy` files, which are DocBins with user data."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import AnnotationError, InputError
from ..files import atomic_path
from ..structures.sentences import Sentence
from .plain_data import make_doc, read_sentences

_REMEDY = "Convert the corpus again, or check the path."


def read_corpus(path: str | Path) -> Iterator[Sentence]:
    for document in read_documents(path):
        yield from document


def read_docs(path: str | Path) -> Iterator[Doc]:
    try:
        docs = DocBin(store_user_data=True).from_bytes(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {_REMEDY}") from error
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(f"{path}: not a .spacy file, or a damaged one. {_REMEDY}") from error
    return docs.get_docs(Vocab())


def read_documents(path: str | Path) -> Iterator[list[Sentence]]:
    for number, doc in enumerate(read_docs(path), 1):
        try:
            yield read_sentences(doc)
        except AnnotationError as error:
            raise InputError(f"{path}: document {number}: {error}") from error


def write_corpus(path: str | Path, documents: Iterable[Sequence[Sentence]]) -> None:
    vocab = Vocab()
    docs = DocBin(attrs=["ORTH", "SENT_START"], store_user_data=True)
    for sentences in documents:
        docs.add(make_doc(vocab, sentences))
    with atomic_path(Path(path)) as scratch:
        docs.to_disk(scratch)
