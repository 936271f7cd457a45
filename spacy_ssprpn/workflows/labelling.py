"""Streaming text or corpora through a teacher into a folder of shards."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from joblib import Parallel, delayed
from spacy.language import Language

from ..annotations.corpus import read_corpus, write_corpus
from ..corpora.overlap import HeldOut
from ..distillation.labelling import complete
from ..distillation.shards import ShardFolder
from ..errors import InputError, SettingError
from ..models.batching import MAX_WINDOW_WORDS
from ..models.labeller import Labeller
from ..models.parser import Parser
from ..pipelines import load_pipeline
from ..structures.sentences import Sentence
from ..training.sources import digest
from ..unsupervised.records import file_digest
from .models import quantise_pipeline, weights_in
from .raw_text import sentences_in, text_files

SHARD_WORDS = 10_000


def label_corpus(
    teacher: str,
    inputs: Sequence[Path],
    output: Path,
    report: Callable[[str], None],
    words: int | None = None,
    held_out: Sequence[Path] = (),
    processes: int = 1,
    overwrite: bool = False,
) -> None:
    """The inputs take turns, so that a limit of `words` cuts the longest ones."""
    files = text_files(inputs)
    excluded = HeldOut(sentence.words for path in held_out for sentence in read_corpus(path))
    nlp, parser, labeller = _load_teacher(teacher)
    weights = [model.to_files()[f"{model.file_stem}.json"] for model in (parser, labeller)]
    origin = [hashlib.sha256(each).hexdigest() for each in weights]
    origin += [file_digest(path) for path in (*files, *held_out)]
    folder = ShardFolder(output)
    folder.begin(digest((origin, words)), [*inputs, *held_out, teacher], overwrite)

    turns = zip_longest(*(_read(path, nlp) for path in files))
    usable = (s for turn in turns for s in turn if s and not excluded.overlaps(s.words))
    jobs = (
        delayed(_label_shard)(teacher, sentences, folder.shard(number))
        for number, sentences in enumerate(_in_shards(usable, words))
    )
    count = total = 0
    try:
        for size in Parallel(processes, return_as="generator")(jobs):
            count, total = count + 1, total + size
            report(f"{output}: {total:,} words")
    finally:
        _load_teacher.cache_clear()
    if not count:
        raise InputError("Nothing to label: the inputs have no sentences that are not held out.")
    folder.finish(count)


def _read(path: Path, nlp: Language) -> Iterator[Sentence]:
    is_corpus = path.suffix.lower() == ".spacy"
    sentences = read_corpus(path) if is_corpus else map(Sentence, sentences_in(path, nlp))
    return (sentence for sentence in sentences if len(sentence) <= MAX_WINDOW_WORDS)


def _in_shards(sentences: Iterable[Sentence], limit: int | None) -> Iterator[list[Sentence]]:
    shard: list[Sentence] = []
    size = total = 0
    for sentence in sentences:
        shard.append(sentence)
        size, total = size + len(sentence), total + len(sentence)
        if limit is not None and total >= limit:
            break
        if size >= SHARD_WORDS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _label_shard(teacher: str, sentences: list[Sentence], path: Path) -> int:
    if not path.exists():
        write_corpus(path, [complete(sentences, *_load_teacher(teacher)[1:])])
    return sum(map(len, sentences))


@lru_cache(maxsize=1)
def _load_teacher(name: str) -> tuple[Language, Parser, Labeller]:
    """Once in each process, and in int8."""
    nlp = load_pipeline(name)
    models = {type(weights.get()): weights for weights in weights_in(nlp)}
    if models.keys() != {Parser, Labeller}:
        raise SettingError(f"{name}: a teacher needs both a parser and a role labeller")
    quantise_pipeline(nlp)
    return nlp, models[Parser].ready(), models[Labeller].ready()
