"""Measures what `finetune` gains from 100 sentences, and what it loses on general text."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spacy_ssprpn.annotations.corpus import read_corpus, write_corpus
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.loading import load_pipeline
from spacy_ssprpn.pipeline.parser.model import Parser
from spacy_ssprpn.scoring.brackets import evalb, tree_of
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.scoring.roles import score_roles
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.finetuning.run import fine_tune
from spacy_ssprpn.training.models import weights_in

CORRECTED, OTHERS = 100, 400
NEW_TAG, RETAGGED = "NEW", frozenset({"goodwill", "people"})
OLD_SENSE, NEW_SENSE = "think.01", "think.77"

Parts = dict[str, Sequence[Sentence]]


def measure_fine_tuning(corpus: Path, split: str, seed: int) -> Iterator[str]:
    """Fine-tune on MASC, which is given a new tag and sense, and on CRAFT, a far domain."""
    general = list(read_corpus(corpus / f"ewt-{split}.spacy"))
    general_before = score(*_models(None), general)
    for name in ("masc", "craft"):
        parts = domain_parts(corpus / f"{name}-{split}.spacy", seed)
        with tempfile.TemporaryDirectory() as scratch:
            corrected, tuned = Path(scratch, "corrected.spacy"), Path(scratch, "tuned")
            write_corpus(corrected, [parts["corrected"]])
            fine_tune(corrected, tuned, lambda line: None, device="cpu")
            old, new = _models(None), _models(tuned)
            for part, gold in parts.items():
                yield from _compare(f"{name}, {part}", score(*old, gold), score(*new, gold))
            yield from _compare(f"{name}, EWT {split}", general_before, score(*new, general))


def domain_parts(path: Path, seed: int) -> Parts:
    usable = [s for s in read_corpus(path) if 6 < len(s) < 45 and s.frames != ()]
    usable = [_relabelled(s) if s.frames else s for s in usable if "CODE" not in tree_of(s).tags]
    random.Random(seed).shuffle(usable)
    return {"corrected": usable[:CORRECTED], "others": usable[CORRECTED : CORRECTED + OTHERS]}


def score(parser: Parser, labeller: Labeller, gold: Sequence[Sentence]) -> dict[str, Counts]:
    """Score trees and roles. Roles are scored end to end, unless only verbs have frames."""
    words = [sentence.words for sentence in gold]
    states = parser.encode(words)
    trees = parser.parse(words, states=states)
    found = [Sentence(*pair) for pair in zip(words, trees, strict=True)]
    scores = {"brackets": evalb(gold, found)}
    if gold[0].frames is not None:
        frames = labeller.frames([Query(tuple(each.words), states=each) for each in states])
        found = [replace(s, frames=f) for s, f in zip(found, frames, strict=True)]
        is_relabelled = bool(_new_tags(gold))
        scores["roles"] = score_roles(gold, found, end_to_end=not is_relabelled)
        if is_relabelled:
            scores["new tag"] = Counts.matching(_new_tags(gold), _new_tags(found))
            scores["new sense"] = Counts.matching(_new_senses(gold), _new_senses(found))
    return scores


def _models(pipeline: Path | None) -> tuple[Parser, Labeller]:
    parser, labeller = (each.get() for each in weights_in(load_pipeline(pipeline, "cpu")))
    return parser, labeller


def _compare(name: str, before: dict[str, Counts], after: dict[str, Counts]) -> Iterator[str]:
    for kind, counts in after.items():
        change = f"{100 * before[kind].f1:.2f} -> {100 * counts.f1:.2f}"
        yield f"{name}, {kind} ({counts.gold:,}): F1 {change}"


def _relabelled(sentence: Sentence) -> Sentence:
    tree = tree_of(sentence)
    pairs = zip(sentence.words, tree.tags, strict=True)
    tags = tuple(NEW_TAG if word.lower() in RETAGGED else tag for word, tag in pairs)
    frames = sentence.frames or ()
    frames = tuple(replace(f, roleset=NEW_SENSE) if f.roleset == OLD_SENSE else f for f in frames)
    return replace(sentence, tree=replace(tree, tags=tags), frames=frames)


def _new_tags(sentences: Sequence[Sentence]) -> list[tuple[int, int]]:
    tagged = ((row, tree_of(sentence).tags) for row, sentence in enumerate(sentences))
    return [(row, k) for row, tags in tagged for k, tag in enumerate(tags) if tag == NEW_TAG]


def _new_senses(sentences: Sequence[Sentence]) -> list[tuple[int, int]]:
    frames = ((row, frame) for row, each in enumerate(sentences) for frame in each.frames or ())
    return [(row, frame.predicate) for row, frame in frames if frame.roleset == NEW_SENSE]
