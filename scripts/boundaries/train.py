"""Trains the sentence-boundary model on the prepared corpora."""

from collections.abc import Callable
from pathlib import Path

import spacy

from spacy_ssprpn.annotations.corpus import read_documents
from spacy_ssprpn.pipeline.models.storage import write_folder
from spacy_ssprpn.pipeline.sentences.tokeniser import make_tokeniser

from ..corpora.ewt import read_ewt_text
from .fitting import fit_splitter
from .material import Material

# Each treebank's share of the sentences that are laid out.
SHARES = {"ewt-train": 0.35, "masc-trees-train": 0.53, "craft-train": 0.12}


def train_boundaries(
    downloads: Path,
    corpus: Path,
    output: Path,
    words: int,
    seed: int,
    report: Callable[[str], None],
) -> None:
    treebanks = [list(read_documents(corpus / f"{name}.spacy")) for name in SHARES]
    material = Material(list(zip(treebanks, SHARES.values(), strict=True)), seed)
    paragraphs = [
        [f"{sentence} " for sentence in paragraph]
        for document in read_ewt_text(downloads, "train")
        for paragraph in document.paragraphs()
    ]
    tagged = (s for documents in treebanks for document in documents for s in document if s.tree)
    splitter = fit_splitter(
        material, paragraphs, tagged, make_tokeniser(spacy.blank("en")), words, report
    )
    write_folder(output, splitter.to_files())
