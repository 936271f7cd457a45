"""Gathers what fitting and measuring ADUT need: a base, a parser, a lexicon and labelled text."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spacy import registry
from spacy.util import load_meta

from ...annotations.corpus import read_corpus
from ...errors import SettingError
from ...pipeline.components.weights import Weights
from ...pipeline.languages import ENGLISH
from ...pipeline.loading import load_pipeline, load_saved
from ...pipeline.parser.model import Parser
from ...structures.frames import Query
from ...structures.lexicon.lookups import Lexicon, bundled_lexicon, empty_lexicon
from ...structures.sentences import Sentence
from ...training.distillation.run import sentences_in_turns
from ...training.distillation.shards import ShardFolder
from ..bases import set_language, stored_labeller
from ..engine import MAX_SENTENCE_WORDS, Adut
from ..profile import Profile
from ..protocol import Base, as_base
from .profiles import Report, tune_profile, with_rules, with_trees
from .samples import Parse, Sample

# Rules are learned from one sentence in this many, and weighed on the others.
_RULES_EVERY = 6


class Setup(NamedTuple):
    """Holds a base and its tools. `foreign` is their pipeline, if that is not English."""

    base: Base
    parse: Parse
    lexicon: Lexicon
    foreign: Path | None

    def sample(self, name: str, corpus: Path) -> Sample:
        return Sample.of(name, read_corpus(corpus), self.parse)


def set_up(base: str | None, parser: str | None) -> Setup:
    """Load a base from a folder or a registered function. None is the bundled model."""
    folders = filter(None, (base, parser))
    foreign = next(filter(None, map(_foreign_pipeline, folders)), None)
    if foreign and not (base and parser):
        raise SettingError(
            f"{base or parser} is not English, as the bundled models are. Give --base and --parser."
        )
    lexicon = empty_lexicon() if foreign else bundled_lexicon()
    labeller = _labeller(base, is_english=not foreign)
    return Setup(labeller, Weights(Parser, parser).get().parse, lexicon, foreign)


def _labeller(given: str | None, is_english: bool) -> Base:
    if given is not None and given in registry.misc:
        labeller = registry.misc.get(given)()
    else:
        labeller = stored_labeller(given)
        labeller.get()
    set_language(labeller, is_english)
    return as_base(labeller)


def _foreign_pipeline(folder: str) -> Path | None:
    """Return the pipeline that the folder is, or is a component of, unless it is English."""
    metas = [Path(folder) / "meta.json"]
    if (Path(folder) / "encoder.json").is_file():
        metas.append(Path(folder).resolve().parent / "meta.json")
    foreign = (m for m in metas if m.is_file() and load_meta(m)["lang"] not in ENGLISH)
    return next((meta.parent for meta in foreign), None)


def label_text(
    setup: Setup, teacher: str | None, paths: Sequence[Path], words: int
) -> list[Sentence]:
    """Return the teacher's frames for up to `words` words. The files take turns."""
    if setup.foreign and teacher is None:
        raise SettingError("The base is not English, as the bundled labeller is. Give --teacher.")
    labeller = _labeller(teacher, is_english=not setup.foreign)
    nlp = load_saved(setup.foreign) if setup.foreign else load_pipeline()
    queries = [Query(each.words) for each in _first_words(sentences_in_turns(paths, nlp), words)]
    frames = Adut(labeller, setup.lexicon, Profile.count([])).label_alone(queries)
    return [Sentence(q.words, None, found) for q, found in zip(queries, frames, strict=True)]


def read_labels(folder: Path, words: int) -> list[Sentence]:
    """Return up to `words` words of a folder that `label` wrote."""
    return list(_first_words(ShardFolder(folder).sentences(seed=0), words))


def _first_words(sentences: Iterator[Sentence], words: int) -> Iterator[Sentence]:
    for sentence in sentences:
        if len(sentence) <= MAX_SENTENCE_WORDS:
            yield sentence
            if (words := words - len(sentence)) <= 0:
                return


def fit_profile(
    setup: Setup,
    earlier: Profile | None,
    train: Sequence[Sentence],
    gold: Sequence[Sentence],
    taught: Sequence[Sentence],
    report: Report,
    **tuning: Any,
) -> Profile:
    """Fit a profile for a base that learnt from `train`, and never saw `gold` or `taught`.

    Counts come from `train`, else the `earlier` profile, else the rest. Rules come from a part of
    `taught`, else `train`, else the `earlier` profile. `tuning` is passed on to `tune_profile`.
    """
    held_out = [*gold, *taught]
    random.Random(0).shuffle(held_out)
    sample = Sample.of("The held-out data", held_out, setup.parse)
    train = with_trees(train, setup.parse) if train else []
    profile = earlier
    if train or profile is None:
        profile = Profile.count(train or sample.sentences())
        report(f"Counted {len(profile.table('words')) - 1} words and {len(profile.verbs)} verbs.")
    if taught:
        cut = len(sample) // _RULES_EVERY
        profile = with_rules(setup.base, profile, sample[:cut].sentences(), report)
        sample = sample[cut:]
    elif train:
        profile = with_rules(setup.base, profile, train, report)
    return tune_profile(setup.base, setup.lexicon, profile, sample, report=report, **tuning)
