"""The events, triples and heads are scored and timed here, for docs/results.md."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_ssprpn.annotations.extensions import get_events, get_triples
from spacy_ssprpn.annotations.plain_data import make_doc, read_sentences
from spacy_ssprpn.annotations.readers.lines import numbered_lines
from spacy_ssprpn.pipeline.loading import keep_only_trees, load_pipeline
from spacy_ssprpn.pipeline.sentences.finding import mark_one_sentence
from spacy_ssprpn.scoring.calibration import calibration_error

from ..corpora.ewt import read_ewt
from .carb import Extraction, from_frames, read_gold, score_curve
from .facts import read_facts, score_facts
from .heads import judge_heads, read_governors
from .labelled import IT_HAPPENED_DEV, read_crowd_labels, verdict


def measure_answers(assets: Path, model: str | None) -> Iterator[str]:
    """Yield the figures as lines of text."""
    nlp = load_pipeline(model, "cpu")
    yield from _triples_and_time(nlp, assets / "downloads/CaRB/data/gold/dev.tsv")
    yield from _facts(nlp, assets / "facts.txt")
    yield from _happened(nlp, assets / "downloads" / IT_HAPPENED_DEV)
    yield from _events(nlp, assets / "events.jsonl")
    yield from _heads(keep_only_trees(nlp), assets / "downloads")


def _annotated(nlp: Language, sentences: Iterable[Sequence[str]]) -> list[Doc]:
    return list(nlp.pipe(mark_one_sentence(Doc(nlp.vocab, words=list(s))) for s in sentences))


def _triples_and_time(nlp: Language, path: Path) -> Iterator[str]:
    gold = read_gold(path)
    nlp("This sentence loads the weights.")
    clock = [time.process_time()]
    docs = _annotated(nlp, map(str.split, gold))
    clock.append(time.process_time())
    for _ in range(2):  # the first pass also loads the rules' tables
        for doc in docs:
            get_events(doc)
            get_triples(doc)
        clock.append(time.process_time())
    annotating, first, later = (end - start for start, end in zip(clock, clock[1:], strict=False))
    yield (
        f"events and triples of {sum(map(len, docs)):,} words take {later / annotating:.1%} of "
        f"annotation's CPU time ({annotating:.1f} s); the first time, {first / annotating:.1%}"
    )
    ours = [
        [
            Extraction(t.relation, t.subject, " ".join([t.object, *t.qualifiers.values()]), t.score)
            for t in get_triples(doc)
        ]
        for doc in docs
    ]
    plain = [list(from_frames(read_sentences(doc)[0])) for doc in docs]
    for name, predicted in ("triples", ours), ("one triple a verb's frame", plain):
        curve = score_curve(gold, dict(zip(gold, predicted, strict=True)))
        best = max(curve, key=lambda threshold: curve[threshold].f1)
        yield (
            f"CaRB dev, {name}: F1 {curve[best].f1:.1%} at threshold {best}; without one F1 "
            f"{curve[0].f1:.1%}, precision {curve[0].precision:.1%}, recall {curve[0].recall:.1%}"
        )


def _facts(nlp: Language, path: Path) -> Iterator[str]:
    gold = read_facts(path)
    docs = _annotated(nlp, map(str.split, gold))
    ours = ([(t.subject, t.relation, t.object) for t in get_triples(doc)] for doc in docs)
    found = score_facts(gold, dict(zip(gold, ours, strict=True)))
    yield (
        f"whole facts of {len(gold)} sentences: F1 {found.f1:.1%}, precision "
        f"{found.precision:.1%}, recall {found.recall:.1%}"
    )


def _happened(nlp: Language, path: Path) -> Iterator[str]:
    gold = read_crowd_labels(path)
    docs = _annotated(nlp, gold)
    without_head = [
        make_doc(
            nlp.vocab,
            [
                replace(s, frames=tuple(replace(f, factuality=None) for f in s.frames or ()))
                for s in read_sentences(doc)
            ],
        )
        for doc in docs
    ]
    for name, found in ("rules alone", without_head), ("factual", docs):
        pairs = [
            (event, happened)
            for labels, doc in zip(gold.values(), found, strict=True)
            for event in get_events(doc)
            if (happened := verdict(labels.get(event.predicate.i, 1))) is not None
        ]
        right = sum(event.factual and happened for event, happened in pairs)
        yield (
            f"It Happened dev, {len(pairs):,} events, {name}: precision "
            f"{right / sum(event.factual for event, _ in pairs):.1%}, recall "
            f"{right / sum(happened for _, happened in pairs):.1%}"
        )
    if chances := [(e.factuality, h) for e, h in pairs if e.factuality is not None]:
        yield f"  calibration error of factuality: {calibration_error(chances):.1%}"


def _events(nlp: Language, path: Path) -> Iterator[str]:
    cases = [json.loads(line) for _, line in numbered_lines(path) if line.strip()]
    docs = nlp.pipe(mark_one_sentence(nlp.make_doc(case["text"])) for case in cases)
    pairs = [
        (case, event)
        for case, doc in zip(cases, docs, strict=True)
        for event in get_events(doc)
        if event.predicate.idx == case["start"]
    ]
    yield f"{len(pairs)} of {len(cases)} labelled predicates have an event; of those:"
    for name, rare in ("negated", True), ("asserted", False):
        right = sum(case[name] == getattr(event, name) for case, event in pairs)
        wanted = [getattr(event, name) == rare for case, event in pairs if case[name] == rare]
        given = sum(getattr(event, name) == rare for _, event in pairs)
        majority = max(len(wanted), len(pairs) - len(wanted)) / len(pairs)
        yield (
            f"  {name}: {right / len(pairs):.1%} right (majority baseline {majority:.1%}); "
            f"{name}={rare} is labelled {len(wanted)} times, given {given}, both {sum(wanted)}"
        )


def _heads(nlp: Language, downloads: Path) -> Iterator[str]:
    gold = [each for document in read_ewt(downloads, "test", lambda _: None) for each in document]
    governors = read_governors(downloads, "test")
    parsed = [read_sentences(doc)[0] for doc in _annotated(nlp, (each.words for each in gold))]
    for name, sentences in ("predicted", parsed), ("gold", gold):
        ours, last, headed = zip(*judge_heads(sentences, governors), strict=True)
        yield (
            f"heads in EWT test's {name} trees: {sum(ours) / sum(headed):.1%} of the "
            f"{sum(headed):,} NPs and PPs with one UD head (last word: "
            f"{sum(last) / sum(headed):.1%}), and {sum(ours) / len(ours):.1%} of all {len(ours):,}"
        )
