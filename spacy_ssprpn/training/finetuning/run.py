"""Adapts a pipeline to a few corrected sentences, while it rehearses what it knew."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.util import fix_random_seed
from torch import nn

from ...annotations.readers.proofreading import Proofreader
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
from ..sources import bundled_sentences, cycled
from ..supervised import fitting_batch_words, train_models
from .anchoring import InitialWeights, fix_lower_layers, raise_rate_of_new_labels
from .corrections import (
    count_new_labels,
    describe_label_scores,
    known_labels,
    read_corrections,
    teach_role_names,
)
from .novelty import Novelty
from .rehearsal import Rehearsed, RehearsingLabeller

REHEARSED_PER_SENTENCE = 4
EPOCHS = 8
RATE = 2.5e-4
# Afterwards the weights go this far back to their start, which restores some of what was forgotten.
UNDONE_SHARE = 0.2
# A new tag or label starts far behind the trained ones, and would never catch up at that rate.
NEW_LABEL_RATE = 6e-2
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
    new_labels: Collection[str] = (),
    lang: str | None = None,
) -> None:
    """Adapt a pipeline to the corpus and save it. `new_labels` are names that are no typos."""
    check_model_output(output, [corpus, dev, model], overwrite)
    entries = read_corrections(corpus, report)
    dev_entries = read_corrections(dev, report) if dev else []
    nlp = load_pipeline(model, device, lang)
    models = [weights.ready() for weights in weights_in(nlp)]
    known = known_labels(models)
    proofreader = Proofreader(known, new_labels)
    for entry in entries + dev_entries:
        proofreader.read(entry)
    proofreader.finish()

    corrected = [entry.sentence for entry in entries]
    if not any(each.learns_from(sentence) for each in models for sentence in corrected):
        raise InputError(f"{corpus}: no trees or frames that this pipeline can learn from")
    if _marks_only_verbs(corrected):
        # Or the model would learn that nouns and adjectives are never predicates.
        corrected = [replace(sentence, all_predicates=False) for sentence in corrected]
    scored = [entry.sentence for entry in dev_entries] if dev else corrected
    name = dev or "the training sentences"
    report(f"before, on {name}: {describe_scores(models, scored)}")
    new = count_new_labels(corrected, known)
    for label, count in new.items():
        report(f"new {label.kind} {label.name}: {count:,} example(s)")

    models = _train(nlp, models, corrected, output / CHECKPOINT)
    teach_role_names(nlp, proofreader.role_names)
    report(f"after, on {name}: {describe_scores(models, scored)}")
    if new:
        report("\n".join(describe_label_scores(new, scored, _analysed(models, scored))))
    save_trained(nlp, output)


def _train(
    nlp: Language, models: Sequence[Model], corrected: list[Sentence], checkpoint: Path
) -> list[Model]:
    """Train on the corrections mixed with rehearsed text, and return the models that changed."""
    repeats = max(1.0, MIN_EPOCH_SENTENCES / len(corrected))
    sources = [cycled(corrected, repeats)]
    wanted = round(REHEARSED_PER_SENTENCE * repeats * len(corrected))
    novelty = Novelty(corrected, _analysed(models, corrected), known_labels(models))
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
            train_models(learners, sources, schedule, size, checkpoint)
        initial.interpolate(UNDONE_SHARE)
    return list(models)


def _marks_only_verbs(sentences: Sequence[Sentence]) -> bool:
    """Tell whether only verbs have frames, as in MASC. In EWT, a fifth are on other words."""
    tags = [s.tree.tags[frame.predicate] for s in sentences if s.tree for frame in s.frames or ()]
    return len(tags) >= 50 and sum(tag.startswith("VB") for tag in tags) > 0.95 * len(tags)


def _new_rows(before: Sequence[Model], after: Sequence[Model]) -> dict[nn.Linear, int]:
    """Return the output layers that have grown or are new, with the rows that each had before."""
    found = {}
    for old, new in zip(before, after, strict=True):
        sizes = {name: len(value) for name, value in old.head.state_dict().items()}
        for name, layer in new.head.named_modules():
            had = sizes.get(f"{name}.weight", 0)
            if isinstance(layer, nn.Linear) and layer.out_features > had:
                found[layer] = had
    return found


def _general_text(nlp: Language, count: int) -> list[Sentence]:
    if nlp.lang != "en":
        return []
    sentences = bundled_sentences()
    return list(map(Sentence, random.Random(0).sample(sentences, min(count, len(sentences)))))


def _analysed(models: Sequence[Model], sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return the models' own analyses. A sentence that has frames keeps its predicates."""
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
