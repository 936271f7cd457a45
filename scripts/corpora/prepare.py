"""This module turns the verified downloads into the corpus files that the workflows read."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

from spacy_ssprpn.annotations.corpus import write_corpus
from spacy_ssprpn.annotations.readers.convert import CorpusSummary, in_documents
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.files import atomic_path, check_outputs_in
from spacy_ssprpn.structures.lexicon.frame_files import read_rolesets
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.distillation.overlap import HeldOut

from .ewt import SPLITS, read_ewt
from .frame_examples import example_sentences
from .manifest import verified_downloads
from .masc import read_masc
from .samples import read_brown, read_conll2000, read_wsj_sample

HELD_OUT_SETS = ("ewt-dev", "ewt-test", "masc-dev", "masc-test", "wsj-sample")


def prepare(
    assets: Path, corpus: Path, report: Callable[[str], None], overwrite: bool = False
) -> None:
    """Write EWT, MASC, the WSJ sample, the frame examples and the raw English text to `corpus`."""
    written = [f"{name}.spacy" for name in ("ewt-train", "frame-examples", *HELD_OUT_SETS)]
    written += [f"raw/{name}.txt" for name in ("ewt-train", "conll2000", "brown")]
    check_outputs_in(corpus, [*written, "left-out.txt"], (), overwrite)
    downloads = verified_downloads(assets)
    left_out: list[str] = []
    sets = {f"ewt-{split}": list(read_ewt(downloads, split, left_out.append)) for split in SPLITS}
    for name in ("masc-dev", "masc-test"):
        documents = (line.strip() for _, line in numbered_lines(assets / f"{name}.txt"))
        sets[name] = list(read_masc(downloads, filter(None, documents), left_out.append))
    sets["wsj-sample"] = list(read_wsj_sample(downloads))

    held_out = HeldOut(s.words for name in HELD_OUT_SETS for s in chain(*sets[name]))
    examples = example_sentences(read_rolesets(downloads / "propbank-frames" / "frames"))
    sets["frame-examples"] = list(
        in_documents(s for s in examples if not held_out.overlaps(s.words))
    )

    for name, converted in sets.items():
        write_set(corpus / f"{name}.spacy", converted, report)
    raw = {
        "ewt-train": chain(*sets["ewt-train"]),
        "conll2000": read_conll2000(downloads),
        "brown": read_brown(downloads),
    }
    for name, sentences in raw.items():
        write_raw(corpus / "raw" / f"{name}.txt", (s.words for s in sentences), held_out, report)
    _write_lines(corpus / "left-out.txt", left_out)
    report(f"{corpus / 'left-out.txt'}: {len(left_out)} documents or sentences that do not join")


def write_set(
    path: Path, documents: Iterable[Sequence[Sentence]], report: Callable[[str], None]
) -> None:
    """Write documents to a `.spacy` file, and report its size."""
    summary = CorpusSummary()
    write_corpus(path, map(summary.add, documents))
    report(f"{path}: {summary}")


def write_raw(
    path: Path, sentences: Iterable[Sequence[str]], held_out: HeldOut, report: Callable[[str], None]
) -> None:
    """Write one tokenised sentence a line, leaving out those that overlap a dev or test set."""
    found = list(filter(None, sentences))
    kept = [words for words in found if not held_out.overlaps(words)]
    _write_lines(path, map(" ".join, kept))
    report(
        f"{path}: {len(kept):,} sentences, {sum(map(len, kept)):,} words; "
        f"{len(found) - len(kept):,} left out that overlap a dev or test set"
    )


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with atomic_path(path) as scratch, open(scratch, "w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
