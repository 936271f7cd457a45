"""Adapting a trained pipeline to a few corrected sentences, while it rehearses what it knew."""

import gzip
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.util import fix_random_seed
from torch import nn

from ..annotations.corpus import read_corpus
from ..corpora.convert import read_any
from ..errors import InputError
from ..models.base import Model
from ..models.labeller import Labeller
from ..models.parser import Parser
from ..models.states import States
from ..pipelines import load_pipeline
from ..structures.frames import Query
from ..structures.sentences import Sentence
from ..training.loop import Schedule
from ..training.optimiser import hasten_rows, scale_dropout
from ..training.reporting import describe_scores
from ..training.sources import cycled
from ..training.supervised import train_models
from .models import CHECKPOINT, check_model_output, extend_models, save_trained, thawed, weights_in

# General English, which the model labels for itself before it changes.
REHEARSAL = Path(__file__).parent.parent / "bundled" / "rehearsal" / "sentences.txt.gz"
REHEARSED_PER_SENTENCE = 4
EPOCHS = 8
RATE = 2.5e-4
# A new tag or label starts far behind the trained ones, and would never catch up at that rate.
NEW_LABEL_RATE = 2e-2
NEW_LABEL_REPEATS = 5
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
    relabelled = [_words_with_new_labels(sentence, models) for sentence in corrected]
    if novel := [sentence for sentence, words in zip(corrected, relabelled, strict=True) if words]:
        sources.append(cycled(novel, min(NEW_LABEL_REPEATS, len(corrected) / len(novel))))
    # The model's own labels for those words would teach it the opposite.
    if rehearsed := _rehearsal(nlp, models, EPOCHS * wanted, set().union(*relabelled)):
        sources.append(cycled(rehearsed, wanted / len(rehearsed)))
    fix_random_seed(0)
    extend_models(nlp, corrected)
    new_rows = _new_rows(models, [weights.get() for weights in weights_in(nlp)])
    with (
        thawed(nlp, corrected + rehearsed) as models,
        scale_dropout(models, 0.0),
        hasten_rows(new_rows, NEW_LABEL_RATE / RATE),
    ):
        schedule = Schedule(EPOCHS, RATE, warm_up=0.15, weight_decay=0.0)
        train_models(models, sources, schedule, BATCH_WORDS, output / CHECKPOINT)
    report(f"after, on {name}: {describe_scores(models, scored)}")
    save_trained(nlp, output)


def _marks_only_verbs(sentences: Sequence[Sentence]) -> bool:
    """As MASC and CoNLL-2005 do. In EWT, a fifth of the predicates are not verbs."""
    tags = [s.tree.tags[frame.predicate] for s in sentences if s.tree for frame in s.frames or ()]
    return len(tags) >= 50 and sum(tag.startswith("VB") for tag in tags) > 0.95 * len(tags)


def _words_with_new_labels(sentence: Sentence, models: Sequence[Model]) -> set[str]:
    """In lower case, the words whose tag or roleset the models do not have."""
    positions: list[int] = []
    for model in models:
        if isinstance(model, Parser) and sentence.tree:
            tags = enumerate(sentence.tree.tags)
            positions += (k for k, tag in tags if tag not in model.known.tag_ids)
        elif isinstance(model, Labeller):
            frames = sentence.frames or ()
            positions += (f.predicate for f in frames if f.roleset not in model.rolesets.rolesets)
    return {sentence.words[position].lower() for position in positions}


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


def _rehearsal(
    nlp: Language, models: Sequence[Model], count: int, avoided: set[str]
) -> list[Sentence]:
    if nlp.lang != "en":
        return []
    lines = gzip.decompress(REHEARSAL.read_bytes()).decode().splitlines()
    # Where nearly every word has a new tag, rehearsing too much is better than not at all.
    clear = [line for line in lines if avoided.isdisjoint(line.lower().split())]
    lines = clear if len(clear) > len(lines) / 2 else lines
    words = [tuple(line.split()) for line in random.Random(0).sample(lines, min(count, len(lines)))]
    sentences = list(map(Sentence, words))
    states: dict[object, States] = {model.encoder: {} for model in models}
    for model in models:
        if isinstance(model, Parser):
            trees = model.parse(words, keep=states[model.encoder])
            sentences = [replace(s, tree=t) for s, t in zip(sentences, trees, strict=True)]
        elif isinstance(model, Labeller):
            frames = model.frames(list(map(Query, words)), states[model.encoder])
            sentences = [replace(s, frames=f) for s, f in zip(sentences, frames, strict=True)]
    return sentences
