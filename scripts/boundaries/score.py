"""Measures the boundary model's F1 and speed, beside the rules and a spaCy pipeline."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_ssprpn.annotations.corpus import read_documents
from spacy_ssprpn.pipeline.sentences.finding import find_sentences
from spacy_ssprpn.pipeline.sentences.splitters import RULES, Splitter
from spacy_ssprpn.scoring.counts import Counts

from ..corpora.ewt import read_ewt_text
from ..corpora.running_text import spoken_form, written_form

Paragraph = Sequence[str]
Segmenter = Callable[[list[str]], Iterator[Doc]]

_SENTENCES_A_PARAGRAPH = 8
_MOST_PARAGRAPHS = 150
_LONGEST_ALONE = 20


def boundary_sets(downloads: Path, corpus: Path, split: str) -> dict[str, list[Paragraph]]:
    ewt = [p for document in read_ewt_text(downloads, split) for p in document.paragraphs()]
    masc = _regrouped(corpus / f"masc-trees-{split}.spacy")
    sets: dict[str, list[Paragraph]] = {
        f"EWT {split}": list(ewt),
        f"MASC trees {split}": masc,
        f"MASC {split}": _regrouped(corpus / f"masc-{split}.spacy"),
        f"CRAFT {split}": _regrouped(corpus / f"craft-{split}.spacy"),
    }
    if split == "test":
        sets["WSJ sample"] = _regrouped(corpus / "wsj-sample.spacy")
    sets[f"MASC trees {split}, unpunctuated"] = [
        [spoken.lower() for spoken in map(spoken_form, paragraph) if spoken] for paragraph in masc
    ]
    return sets


def _regrouped(path: Path) -> list[Paragraph]:
    """Return evenly sampled runs of sentences as paragraphs, since treebanks keep no layout."""
    paragraphs: list[Paragraph] = [
        list(map(written_form, document[start : start + _SENTENCES_A_PARAGRAPH]))
        for document in read_documents(path)
        for start in range(0, len(document), _SENTENCES_A_PARAGRAPH)
    ]
    return paragraphs[:: -(-len(paragraphs) // _MOST_PARAGRAPHS)]


def segmenter(splitter: Splitter) -> Segmenter:
    nlp = spacy.blank("en")

    def segment(texts: list[str]) -> Iterator[Doc]:
        for doc in nlp.pipe(texts):
            find_sentences(doc, splitter)
            yield doc

    return segment


def score_boundaries(segment: Segmenter, paragraphs: Sequence[Paragraph]) -> Counts:
    """Count the right and wrong sentence starts, apart from each paragraph's first."""
    counts = Counts()
    for paragraph, doc in zip(paragraphs, segment([" ".join(p) for p in paragraphs]), strict=True):
        gold = accumulate(len(sentence) + 1 for sentence in paragraph[:-1])
        counts += Counts.matching(gold, (token.idx for token in doc[1:] if token.is_sent_start))
    return counts


def compare_boundaries(
    sets: dict[str, list[Paragraph]], learned: Splitter, peer: str | None
) -> Iterator[str]:
    """Yield the lines of a Markdown table of F1, and then those on needless cuts and speed."""
    splitters = {"learned": learned, "rules": RULES}
    systems = {name: segmenter(splitter) for name, splitter in splitters.items()}
    if peer:
        systems[Path(peer).name] = spacy.load(peer, enable=["tok2vec", "parser"]).pipe
    yield f"| text | boundaries | {' | '.join(systems)} |"
    yield "| --- |" + " ---: |" * (len(systems) + 1)
    for name, paragraphs in sets.items():
        found = [score_boundaries(segment, paragraphs) for segment in systems.values()]
        cells = (f"{100 * c.f1:.1f} ({100 * c.precision:.0f}, {100 * c.recall:.0f})" for c in found)
        yield f"| {name} | {found[0].gold:,} | {' | '.join(cells)} |"
    name, paragraphs = next(iter(sets.items()))
    alone = [spoken_form(s) for p in paragraphs for s in p if s[-1] in ".?!"]
    alone = [text for text in alone if 0 < len(text.split()) <= _LONGEST_ALONE]
    for system, segment in systems.items():
        cut = sum(len(list(doc.sents)) > 1 for doc in segment(alone))
        yield f"{system}: cuts {cut} of {len(alone):,} single unpunctuated sentences of {name}"
    docs = list(spacy.blank("en").pipe(" ".join(paragraph) for paragraph in paragraphs))
    for system, splitter in splitters.items():
        copies, start = [doc.copy() for doc in docs], time.process_time()
        words = sum(len(tokens) for doc in copies for tokens in find_sentences(doc, splitter))
        yield f"{system}: {words / (time.process_time() - start):,.0f} words/s on {name}"
