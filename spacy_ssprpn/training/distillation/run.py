"""Streams text or corpora through a teacher into a folder of shards."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, tee
from pathlib import Path

from spacy.language import Language

from ...annotations.corpus import read_corpus, write_corpus
from ...annotations.plain_data import read_sentences
from ...errors import InputError, SettingError
from ...files import digest, file_digest
from ...pipeline.components.weights import Weights
from ...pipeline.inputs.detection import FORMAT_OF_ENDING
from ...pipeline.inputs.passages import Passage, sentences_in
from ...pipeline.inputs.sources import Inputs, text_files
from ...pipeline.labeller.model import Labeller
from ...pipeline.layers.device import resolve_device
from ...pipeline.loading import load_pipeline
from ...pipeline.models.base import Model
from ...pipeline.models.batching import MAX_WINDOW_WORDS
from ...pipeline.parser.model import Parser
from ...pipeline.workers.processes import map_in_processes
from ...structures.collector import collector_paused
from ...structures.sentences import Sentence
from ..models import quantise_pipeline, weights_in
from .labelling import complete
from .overlap import HeldOut
from .shards import ShardFolder

SHARD_WORDS = 10_000
# Text is measured before it is tokenised, so that the workers can do that too.
_CHARACTERS_A_WORD = 5

_Item = Passage | Sentence


def label_corpus(
    teacher: str,
    inputs: Inputs,
    output: Path,
    report: Callable[[str], None],
    words: int | None = None,
    held_out: Sequence[Path] = (),
    processes: int = 1,
    overwrite: bool = False,
) -> None:
    """Label the inputs with a teacher, and write the result as shards in `output`.

    The inputs take turns, so that a limit of `words` cuts the longest ones.
    """
    folder = ShardFolder(output)
    files = [each for each in _files_of(inputs.paths) if not folder.holds(each)]
    (texts := replace(inputs, paths=files)).check()
    origin = [_digest_of(weights.get()) for weights in _load_teacher(teacher)[1:]]
    origin += [file_digest(path) for path in (*files, *held_out)]
    origin += filter(None, [inputs.input_format, inputs.text_column])
    sources: list[Path | str] = [*inputs.paths, *held_out, teacher]
    folder.begin(digest((origin, words, SHARD_WORDS)), sources, overwrite)

    shards = enumerate(_in_shards(_in_turns(texts), words))
    tasks = ((items, folder.shard(number)) for number, items in shards)
    work = partial(_label_shard, teacher, tuple(held_out))
    uses_gpu = resolve_device("auto").type != "cpu"
    count = total = 0
    try:
        for size in map_in_processes(work, tasks, processes, uses_gpu=uses_gpu):
            count, total = count + 1, total + size
            report(f"{output}: {total:,} words")
    finally:
        _load_teacher.cache_clear()
        _load_held_out.cache_clear()
    if not total:
        raise InputError("Nothing to label: the inputs have no sentences that are not held out.")
    folder.finish(count)


def sentences_in_turns(inputs: Sequence[Path], nlp: Language) -> Iterator[Sentence]:
    """Yield the inputs' sentences in the order in which `label_corpus` takes them."""
    (texts := Inputs(_files_of(inputs))).check()
    return (each for item in _in_turns(texts) for each in _sentences(item, nlp))


def _files_of(paths: Sequence[Path]) -> list[Path]:
    return text_files(paths, (".txt", *FORMAT_OF_ENDING))


def _in_turns(inputs: Inputs) -> Iterator[_Item]:
    """Interleave the files: the one that has given the fewest words goes next."""
    files = (
        read_corpus(path) if path.suffix.lower() == ".spacy" else replace(inputs, paths=[path])
        for path in inputs.paths
    )
    return (item for _, item in heapq.merge(*map(_with_offsets, files), key=lambda pair: pair[0]))


def _digest_of(model: Model) -> str:
    return hashlib.sha256(model.to_files()[f"{model.file_stem}.json"]).hexdigest()


def _size(item: _Item) -> float:
    return len(item) if isinstance(item, Sentence) else len(item.text) / _CHARACTERS_A_WORD


def _with_offsets(items: Iterable[_Item]) -> Iterator[tuple[float, _Item]]:
    """Pair each item with the number of words before it."""
    measured, passed = tee(items)
    return zip(accumulate(map(_size, measured), initial=0.0), passed, strict=False)


def _in_shards(items: Iterable[_Item], limit: int | None) -> Iterator[list[_Item]]:
    """Group the items into shards, and stop once they hold `limit` words in all."""
    shard: list[_Item] = []
    size = total = 0.0
    for item in items:
        shard.append(item)
        size, total = size + _size(item), total + _size(item)
        if limit is not None and total >= limit:
            break
        if size >= SHARD_WORDS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _label_shard(teacher: str, held_out: tuple[Path, ...], task: tuple[list[_Item], Path]) -> int:
    """Write the shard unless an earlier run has, and return its number of words."""
    items, path = task
    nlp, parser, labeller = _load_teacher(teacher)
    excluded = _load_held_out(held_out)
    sentences = [
        sentence
        for item in items
        for sentence in _sentences(item, nlp)
        if len(sentence) <= MAX_WINDOW_WORDS and not excluded.overlaps(sentence.words)
    ]
    if not path.exists():
        with collector_paused():
            write_corpus(path, [complete(sentences, parser.ready(), labeller.ready())])
    return sum(map(len, sentences))


def _sentences(item: _Item, nlp: Language) -> Iterable[Sentence]:
    if isinstance(item, Sentence):
        return [item]
    return read_sentences(item.saved()) if item.saved else map(Sentence, sentences_in([item], nlp))


@lru_cache(maxsize=1)
def _load_held_out(paths: tuple[Path, ...]) -> HeldOut:
    return HeldOut(sentence.words for path in paths for sentence in read_corpus(path))


@lru_cache(maxsize=1)
def _load_teacher(name: str) -> tuple[Language, Weights[Parser], Weights[Labeller]]:
    """Load the teacher in int8, once in each process."""
    nlp = load_pipeline(name)
    models = {type(weights.get()): weights for weights in weights_in(nlp)}
    if models.keys() != {Parser, Labeller}:
        raise SettingError(f"{name}: a teacher needs both a parser and a role labeller")
    quantise_pipeline(nlp)
    return nlp, models[Parser], models[Labeller]
