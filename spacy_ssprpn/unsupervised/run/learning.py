"""Turns whatever a user has, raw text or trees or both, into a saved pipeline."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

from ...errors import InputError, SettingError
from ...files import atomic_folder, check_output, digest, file_digest
from ...pipeline.layers.device import resolve_device
from ...pipeline.parser.component import ParserPipe
from ...pipeline.parser.model import Parser
from ...pipeline.sentences.languages import blank_pipeline, check_finds_words
from ...structures.sentences import Sentence
from ...training.models import quantise_pipeline, saved_model_files
from ..fingerprints import encoder_files, fingerprint, import_code
from ..student.fewshot import few_shot_parser, read_gold_trees
from ..student.treebank import treebank_parser
from ..text.corpus import read_sentences
from .config import RunConfig, describe_source
from .stages import Run

_META_KEY = "raw_text_result"


class Plan(NamedTuple):
    """Describes a parser before it is trained. `key` is the fingerprint of what `train` gives."""

    key: str
    lang: str
    train: Callable[[], Parser]


class Destination:
    """Saves a parser as a pipeline, and refuses before any training to replace another result."""

    def __init__(self, config: RunConfig, path: Path, overwrite: bool, trees: Path | None) -> None:
        self.path, self.settings = path, config.settings
        if path.is_file():
            raise SettingError(f"{path}: this is a file; name a folder")
        try:
            saved = None if overwrite else json.loads((path / "meta.json").read_bytes())[_META_KEY]
        except (OSError, ValueError, KeyError, TypeError):
            saved = None
        self.saved_key = saved
        run, text = self.settings.run, self.settings.text
        inputs = [config.source, run.folder, run.code, *text.paths, trees]
        check_output(path, inputs, overwrite or saved is not None)

    def holds(self, plan: Plan) -> bool:
        """Return whether the planned parser is there already, and refuse if another one is."""
        is_there = self.saved_key == self._key(plan)
        if self.saved_key and not is_there:
            check_output(self.path, (), overwrite=False)
        return is_there

    def save(self, plan: Plan) -> None:
        if self.holds(plan):
            print(f"{self.path} already has this parser")
            return
        nlp = blank_pipeline(plan.lang, self.settings.text.tokenizer)
        cast(ParserPipe, nlp.add_pipe("ss_prpn_parser")).network = plan.train()
        if self.settings.run.pretrained:
            quantise_pipeline(nlp)
        nlp.meta[_META_KEY] = self._key(plan)
        with atomic_folder(self.path, saved_model_files(self.path)) as scratch:
            nlp.to_disk(scratch)
        print(f"saved the parser in {self.path}")

    def _key(self, plan: Plan) -> str:
        tokenizer = self.settings.text.tokenizer
        return fingerprint(plan.key, tokenizer) if tokenizer else plan.key


def learn(config: RunConfig, trees: Path | None, output: Path, seed: int, overwrite: bool) -> None:
    """Train and save a parser: on gold trees alone, or on raw text and then any few gold trees."""
    settings, gold = config.settings, read_gold_trees(trees) if trees else []
    if not (gold or settings.text.paths):
        raise InputError("Nothing to learn from. Give --text, --trees or both.")
    destination = Destination(config, output, overwrite, trees)
    if not settings.text.paths or settings.treebank and len(gold) >= settings.treebank.min_trees:
        print(f"learning a parser for {settings.text.lang} from {len(gold):,} trees alone")
        destination.save(_treebank_plan(config, gold, seed))
        return
    if destination.saved_key:
        # The fingerprint needs the tokenised text, and a refusal must leave the run as it was.
        with TemporaryDirectory() as scratch:
            destination.holds(student_plan(Run.start(config, Path(scratch)), gold, seed))
    run = Run.start(config)
    run.train_teachers()
    destination.save(student_plan(run, gold, seed))
    if not gold:
        print(f"for labels, go on with: spacy-ssprpn choose-trees {config.folder} -o my.mrg")


def student_plan(run: Run, gold: Sequence[Sentence], seed: int) -> Plan:
    """Plan the run's student, which goes on to learn the `gold` trees if there are any."""
    key, lang, few_shot = run.student_key(seed), run.text.stats.lang, run.settings.few_shot
    if not gold:
        return Plan(key, lang, lambda: run.student(seed).parser)
    key = few_shot.key(key, gold, seed)
    return Plan(key, lang, lambda: few_shot_parser(run.student(seed), few_shot, gold, seed))


def _treebank_plan(config: RunConfig, gold: Sequence[Sentence], seed: int) -> Plan:
    run, text, own = config.settings.run, config.settings.text, config.settings.treebank
    if own is None:
        raise SettingError("The config has no [treebank] section; copy that of two-cores.cfg.")
    check_finds_words(text.lang, text.tokenizer)
    import_code(run.code)
    epoch_words = round(fmean(map(len, gold)) * (len(gold) + own.substituted))
    own = config.settings_for(epoch_words).treebank or own
    # Only a pretrained encoder has a use for the text: it keeps those words' pieces too.
    has_text = run.pretrained and bool(text.paths)
    source = has_text and describe_source(text).get("digests")
    files = sorted(map(file_digest, encoder_files(own.encoder, run.code)))
    key = fingerprint(own.model_dump(), files, digest(gold), source, text.lang, seed)
    further, folder = read_sentences(text) if has_text else (), run.folder / "treebank" / key
    device = resolve_device(run.device)
    return Plan(key, text.lang, lambda: treebank_parser(own, gold, further, folder, seed, device))
