"""Measures the default pipeline's time and memory on up to a million words."""

import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import spacy_ssprpn
from spacy_ssprpn.errors import InputError

from .probes import print_in_new_process

_WORDS = (100_000, 1_000_000)
_CHARACTERS = 1_000_000
_DOC_LINES = 10


def print_scale(text_file: Path) -> None:
    if not text_file.read_text(encoding="utf-8-sig").strip():
        raise InputError(f"{text_file}: no text to measure on.")
    print_in_new_process(many_docs, str(text_file), _WORDS)
    print_in_new_process(one_doc, str(text_file), _CHARACTERS)


def many_docs(text_file: str, sizes: list[int]) -> Iterator[str]:
    nlp = spacy_ssprpn.load(device="cpu")
    nlp("Load the weights first.")
    with open(text_file, encoding="utf-8-sig") as file:
        lines = cycle(file)
        docs = nlp.pipe(iter(lambda: "".join(islice(lines, _DOC_LINES)), None))
        began, done, peaks = time.process_time(), 0, []
        for size in sizes:
            while done < size:
                done += len(next(docs))
            peaks.append(_peak_megabytes())
            growth = f", {peaks[-1] / peaks[0]:.2f} times the first" if peaks[1:] else ""
            yield f"{size:,} words as many Docs: {_figures(done, began)}{growth}"


def one_doc(text_file: str, characters: int) -> Iterator[str]:
    nlp = spacy_ssprpn.load(device="cpu")
    nlp("Load the weights first.")
    with open(text_file, encoding="utf-8-sig") as file:
        text = file.read(characters)
    began = time.process_time()
    yield f"one Doc of {len(text):,} characters: {_figures(len(nlp(text)), began)}"


def _figures(words: int, began: float) -> str:
    speed = words / (time.process_time() - began)
    return f"{speed:,.0f} words/s, peak memory {_peak_megabytes():,.0f} MB"


def _peak_megabytes() -> float:
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
