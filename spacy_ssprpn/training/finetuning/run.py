"""Adapting a trained pipeline to a few corrected sentences, while it rehearses what it knew."""

import gzip
import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.util import fix_random_seed
from torch import nn

from ...annotations.corpus import read_corpus
from ...annotations.readers.convert import read_any
from ...errors import InputError
from ...pipeline.labeller.model import Labeller
from ...pipeline.loading import load_pipeline
from ...pipeline.models.base import Model
from ...pipeline.models.optimiser import scale_dropout
from ...pipeline.models.states import States
from ...pipeline.parser.model import Parser
from ...structures.frames import Query
from ...structures.sentences import Sentence
from ..loop import Schedule
from ..models import CHECKPOINT, check_model_output, extend_models, save_trained, thawed, weights_in
from ..reporting import describe_scores
from ..sources import cycled
from ..supervised import fitting_batch_words, train_models
from .anchoring import InitialWeights, fix_lower_layers, raise_rate_of_new_labels
from .novelty import PHRASE, ROLE, ROLESET, TAG, Novelty
from .rehearsal import Rehearsed, RehearsingLabeller

# General English, which the model labels for itself before it changes.
REHEARSAL = Path(__file__).parents[2] / "bundled" / "rehearsal" / "sentences.txt.gz"
REHEARSED_PER_SENTENCE = 4
EPOCHS = 8
RATE = 2.5e-4
# Afterwards the weights go this far back to their start, which restores some of what was forgotten.
UNDONE_SHARE = 0.2
# A new tag or label starts far behind the trained ones, and would never catch up at that rate.
NEW_LABEL_RATE = 2e-2
NEW_LABEL_REPEATS = 5
TRANSPLANTS = 40  # an epoch
BATCH_WORDS = 400
# A handful of sentences is repeated within each epoch, to make up this many.
MIN_EPOCH_SENTENCES = 100


def fine_tune(
    corpus: Path,
    output: Path,
    report: Callable[[str], None],
    model: str | None = None,
    dev: Path | None = None,
    device: str | None = None,
    overwrite: bool = False,
) -> None:
    check_model_output(output, [corpus, dev, model], overwrite)
    corrected = _read(corpus)
    if _marks_only_verbs(corrected):
        # Or the model would learn that nouns and adjectives are never predicates.
        corrected = [replace(sentence, all_predicates=False) for sentence in corrected]
    scored, name = (_read(dev), str(dev)) if dev else (corrected, "the training sentences")
    nlp = load_pipeline(model, device)
    models = [weights.ready() for weights in weights_in(nlp)]
    if not any(each.learns_from(sentence) for each in models for sentence in corrected):
        raise InputError(f"{corpus}: no trees or frames that this pipeline can learn from")
    report(f"before, on {name}: {describe_scores(models, scored)}")

    repeats = max(1.0, MIN_EPOCH_SENTENCES / len(corrected))
    sources = [cycled(corrected, repeats)]
    wanted = round(REHEARSED_PER_SENTENCE * repeats * len(corrected))
    novelty = Novelty(corrected, _analysed(models, corrected), _known_labels(models))
    if novel := novelty.sentences:
        sources.append(cycled(novel, min(NEW_LABEL_REPEATS, len(corrected) / len(novel))))
    rehearsed = _analysed(models, _general_text(nlp, EPOCHS * wanted))
    if rehearsed:
        marked = (Rehearsed(each.words, each.tree, each.frames) for each in rehearsed)
        silenced = list(map(novelty.without_old_labels, marked))
        sources.append(cycled(silenced, wanted / len(silenced)))
    if transplants := novelty.transplants(rehearsed or corrected, EPOCHS * TRANSPLANTS):
        sources.append(cycled(transplants, 1 / EPOCHS))
    fix_random_seed(0)
    extend_models(nlp, corrected)
    extended = [weights.get() for weights in weights_in(nlp)]
    new_rows = _new_rows(models, extended)
    had = {new: len(old.labels) for old, new in zip(models, extended, strict=True)}
    with thawed(nlp, corrected + rehearsed) as models:
        scale_dropout(models, 0.0)
        fix_lower_layers(models)
        initial = InitialWeights(models, new_rows)
        schedule = Schedule(EPOCHS, RATE, warm_up=0.15, weight_decay=0.0)
        learners = [RehearsingLabeller(m, had[m]) if isinstance(m, Labeller) else m for m in models]
        size = fitting_batch_words(learners, sources, schedule, fewest=BATCH_WORDS)
        with raise_rate_of_new_labels(new_rows, NEW_LABEL_RATE / RATE):
            train_models(learners, sources, schedule, size, output / CHECKPOINT)
        initial.interpolate(UNDONE_SHARE)
    report(f"after, on {name}: {describe_scores(models, scored)}")
    save_trained(nlp, output)


def _marks_only_verbs(sentences: Sequence[Sentence]) -> bool:
    """As MASC and CoNLL-2005 do. In EWT, a fifth of the predicates are not verbs."""
    tags = [s.tree.tags[frame.predicate] for s in sentences if s.tree for frame in s.frames or ()]
    return len(tags) >= 50 and sum(tag.startswith("VB") for tag in tags) > 0.95 * len(tags)


def _known_labels(models: Sequence[Model]) -> dict[str, Collection[str]]:
    known: dict[str, Collection[str]] = {}
    for model in models:
        if isinstance(model, Parser):
            known |= {TAG: model.known.tag_ids, PHRASE: model.labels}
        elif isinstance(model, Labeller):
            known |= {ROLESET: model.rolesets.rolesets, ROLE: model.labels}
    return known


def _new_rows(before: Sequence[Model], after: Sequence[Model]) -> dict[nn.Linear, int]:
    """The output layers that have grown or are new, with the number of rows that they had."""
    found = {}
    for old, new in zip(before, after, strict=True):
        sizes = {name: len(value) for name, value in old.head.state_dict().items()}
        for name, layer in new.head.named_modules():
            had = sizes.get(f"{name}.weight", 0)
            if isinstance(layer, nn.Linear) and layer.out_features > had:
                found[layer] = had
    return found


def _read(path: Path) -> list[Sentence]:
    return list(read_corpus(path) if path.suffix.lower() == ".spacy" else read_any(path))


def bundled_sentences() -> list[tuple[str, ...]]:
    """About 65,000 words of general English."""
    lines = gzip.decompress(REHEARSAL.read_bytes()).decode().splitlines()
    return [tuple(line.split()) for line in lines]


def _general_text(nlp: Language, count: int) -> list[Sentence]:
    if nlp.lang != "en":
        return []
    sentences = bundled_sentences()
    return list(map(Sentence, random.Random(0).sample(sentences, min(count, len(sentences)))))


def _analysed(models: Sequence[Model], sentences: Sequence[Sentence]) -> list[Sentence]:
    """As the models see them. A sentence that has frames keeps its predicates."""
    words = [sentence.words for sentence in sentences]
    queries = [
        Query(s.words, None if s.frames is None else tuple(f.predicate for f in s.frames))
        for s in sentences
    ]
    found = list(map(Sentence, words))
    states: Sequence[States] = ()
    for model in models:
        states = model.encode(words, states)
        if isinstance(model, Parser):
            trees = model.parse(words, states=states)
            found = [replace(s, tree=tree) for s, tree in zip(found, trees, strict=True)]
        elif isinstance(model, Labeller):
            frames = model.frames(
                [q._replace(states=s) for q, s in zip(queries, states, strict=True)]
            )
            found = [replace(s, frames=each) for s, each in zip(found, frames, strict=True)]
    return found
