"""This module turns the larger downloads into the data that distillation learns from."""

import gzip
import json
import random
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

from spacy_ssprpn.annotations.corpus import read_corpus
from spacy_ssprpn.annotations.readers.convert import in_documents
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.files import atomic_path, check_outputs_in
from spacy_ssprpn.structures.lexicon.frame_files import read_rolesets
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.distillation.overlap import HeldOut

from .frame_examples import cropped
from .manifest import verified_downloads
from .marked import read_marked
from .prepare import HELD_OUT_SETS, write_set
from .prose import GENRES, read_carb_sentences, read_foreign, read_genre
from .reshaping.constructions import Reshaper
from .reshaping.foreign import foreign_sentences
from .reshaping.verbs import VerbStock
from .treebanks import read_craft, read_masc_trees

RESHAPED_SENTENCES = 24_000
FOREIGN_SENTENCES = 2_400
REHEARSAL_SENTENCES = 4_000
UNSEEN_SHARE = 0.035  # of each large genre: no student trains on it, so ADUT can be fitted on it
LARGE_GENRE_CHARACTERS = 1_000_000
EVERYDAY_CYCLE = 12  # one in so many is for dev

_SETS = (
    *(f"{name}-{split}" for name in ("masc-trees", "craft") for split in ("train", "dev", "test")),
    *("everyday-train", "everyday-dev", "held-out", "sense-examples", "reshaped", "foreign"),
)


def prepare_prose(
    assets: Path, corpus: Path, report: Callable[[str], None], overwrite: bool = False
) -> None:
    """Write the further treebanks, generated sentences and raw text. Run `prepare` first."""
    written = [f"{name}.spacy" for name in _SETS] + [f"text/{genre}.txt" for genre in GENRES]
    check_outputs_in(corpus, [*written, "unseen-text", "rehearsal.txt.gz"], (), overwrite)
    downloads = verified_downloads(assets, "prose")

    def read(name: str) -> list[Sentence]:
        return list(read_corpus(corpus / f"{name}.spacy"))

    def write(name: str, documents: Iterable[Sequence[Sentence]]) -> None:
        write_set(corpus / f"{name}.spacy", documents, report)

    held = [sentence.words for name in HELD_OUT_SETS for sentence in read(name)]
    held += [tuple(text.split()) for text in read_carb_sentences(downloads)]
    events = (json.loads(line) for _, line in numbered_lines(assets / "events.jsonl"))
    held += [tuple(event["text"].split()) for event in events]
    treebanks = {"masc-trees": read_masc_trees, "craft": read_craft}
    for name, reader in treebanks.items():
        for split in ("dev", "test"):
            documents = [document for document in reader(downloads, split) if document]
            held += [sentence.words for sentence in chain(*documents)]
            write(f"{name}-{split}", documents)
    write("held-out", in_documents(map(Sentence, held)))
    held_out = HeldOut(held)

    def unseen(sentences: Iterable[Sentence]) -> list[Sentence]:
        return [sentence for sentence in sentences if not held_out.overlaps(sentence.words)]

    for name, reader in treebanks.items():
        write(f"{name}-train", filter(None, map(unseen, reader(downloads, "train"))))
    _write_rehearsal(corpus / "rehearsal.txt.gz", read("masc-trees-train"))
    treebank, examples = read("ewt-train"), unseen(read("frame-examples"))
    write("sense-examples", in_documents(unseen(filter(None, map(cropped, examples)))))
    everyday = unseen(read_marked(assets / "everyday.txt"))
    write("everyday-train", in_documents(s for k, s in enumerate(everyday) if k % EVERYDAY_CYCLE))
    write("everyday-dev", in_documents(everyday[::EVERYDAY_CYCLE]))
    reshaper = Reshaper(treebank, _verb_stock(downloads, treebank + examples))
    write("reshaped", in_documents(unseen(reshaper.sentences(RESHAPED_SENTENCES))))
    write("foreign", in_documents(foreign_sentences(read_foreign(downloads), FOREIGN_SENTENCES)))
    for genre in GENRES:
        _write_genre(corpus, f"{genre}.txt", read_genre(downloads, genre), report)


def _verb_stock(downloads: Path, sentences: Sequence[Sentence]) -> VerbStock:
    rolesets = read_rolesets(downloads / "propbank-frames" / "frames")
    index = numbered_lines(downloads / "wordnet" / "index.verb")
    return VerbStock(rolesets, sentences, (line.partition(" ")[0] for _, line in index))


def _write_rehearsal(path: Path, sentences: Sequence[Sentence]) -> None:
    """Write the sentences that fine-tuning rehearses. MASC is open, and has many genres."""
    lines = [" ".join(sentence.words) for sentence in sentences if 4 <= len(sentence) <= 40]
    text = "\n".join(random.Random(0).sample(lines, REHEARSAL_SENTENCES))
    with atomic_path(path) as scratch:
        scratch.write_bytes(gzip.compress(text.encode(), mtime=0))


def _write_genre(
    corpus: Path, name: str, paragraphs: list[str], report: Callable[[str], None]
) -> None:
    """Write a genre's paragraphs shuffled, so that any part of the file is a fair sample."""
    random.Random(0).shuffle(paragraphs)
    cut = len(paragraphs)
    if sum(map(len, paragraphs)) > LARGE_GENRE_CHARACTERS:
        cut -= round(UNSEEN_SHARE * cut)
        _write_text(corpus / "unseen-text" / name, paragraphs[cut:], report)
    _write_text(corpus / "text" / name, paragraphs[:cut], report)


def _write_text(path: Path, paragraphs: list[str], report: Callable[[str], None]) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text("\n\n".join(paragraphs) + "\n", "utf-8", newline="\n")
    report(f"{path}: {sum(text.count(' ') + 1 for text in paragraphs):,} words")
