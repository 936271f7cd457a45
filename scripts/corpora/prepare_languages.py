"""This module turns the downloads in other languages into gold trees and tokenised raw text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from spacy.language import Language

from spacy_ssprpn.files import check_outputs_in
from spacy_ssprpn.pipeline.sentences.languages import blank_pipeline
from spacy_ssprpn.training.distillation.overlap import HeldOut

from .languages import (
    read_greynir,
    read_icepahc_words,
    read_icon,
    read_japanese_wikipedia,
    read_keyaki,
    read_news,
)
from .manifest import verified_downloads
from .prepare import write_raw, write_set

_TREEBANKS = {"ja": read_keyaki, "id": read_icon, "is": read_greynir}
_SPLITS = ("train", "dev", "test")


def prepare_languages(
    assets: Path, corpus: Path, report: Callable[[str], None], overwrite: bool = False
) -> None:
    """Write each language's treebank splits and raw text to `corpus`."""
    written = [f"{lang}-{split}.spacy" for lang in _TREEBANKS for split in _SPLITS]
    check_outputs_in(corpus, [*written, *(f"raw/{lang}" for lang in _TREEBANKS)], (), overwrite)
    pipelines = {lang: blank_pipeline(lang) for lang in _TREEBANKS}
    downloads = verified_downloads(assets, "languages")
    for lang, reader in _TREEBANKS.items():
        words = {}
        for split in _SPLITS:
            documents = list(reader(downloads, split))
            write_set(corpus / f"{lang}-{split}.spacy", documents, report)
            words[split] = [sentence.words for sentence in chain(*documents)]
        held_out = HeldOut(words["dev"] + words["test"])
        texts = {"treebank": words["train"], **_other_texts(downloads, lang, pipelines[lang])}
        for name, sentences in texts.items():
            write_raw(corpus / "raw" / lang / f"{name}.txt", sentences, held_out, report)


def _other_texts(downloads: Path, lang: str, nlp: Language) -> dict[str, Iterable[Sequence[str]]]:
    def tokenised(sentences: Iterable[str]) -> Iterator[list[str]]:
        return (" ".join(token.text for token in nlp.make_doc(s)).split() for s in sentences)

    texts: dict[str, Iterable[Sequence[str]]] = {"news": tokenised(read_news(downloads, lang))}
    if lang == "ja":
        texts["wikipedia"] = tokenised(read_japanese_wikipedia(downloads))
    if lang == "is":
        texts["books"] = read_icepahc_words(downloads)
    return texts
