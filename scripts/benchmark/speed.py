"""Measures speed on raw paragraphs and short calls, beside `en_core_web_sm` and another release."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import spacy
import torch

import spacy_ssprpn
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.pipeline.inputs.sources import text_files
from spacy_ssprpn.pipeline.layers.device import as_if_accelerator

from . import probes

PEER = "en_core_web_sm"
_ROUNDS, _WORDS_A_ROUND = 5, 10_000
_SHORT_WORDS, _SHORT_CALLS = range(6, 13), 60
_MOST_CHARACTERS = 2000
_FIRST_RESULT = "import spacy, spacy_ssprpn; {}('Scotty gazed at ugly gray slums.')"


class Job(NamedTuple):
    python: str
    pipeline: str
    mode: str = "pipe"


def print_speeds(text: Path, baseline: str | None, large: bool) -> None:
    """Print every figure. `baseline` is a Python in which another release is installed."""
    if not find_spec(PEER):
        raise SettingError(f"The benchmark needs {PEER}: run `python -m spacy download {PEER}`.")
    paragraphs = sample_paragraphs(text, _ROUNDS * _WORDS_A_ROUND)
    pythons = {"ours": sys.executable} | ({"baseline": baseline} if baseline else {})
    for title, variables in probes.instruction_sets().items():
        print(f"== {title}", flush=True)
        for line in _compare(paragraphs, pythons, variables):
            print(line, flush=True)
    lines = chain(_answers(paragraphs, large), _start_up(large), _commands(paragraphs, pythons))
    for line in lines:
        print(line, flush=True)
    probes.print_in_new_process(outside_torch, str(text))


def sample_paragraphs(text: Path, words: int) -> list[str]:
    """Return paragraphs of about this many words in all, from each of the files in turn."""
    files = [path.read_text(encoding="utf-8-sig").split("\n\n") for path in text_files([text])]
    paragraphs, count = [], 0
    for paragraph in chain.from_iterable(zip(*files, strict=False)):
        if paragraph.strip() and len(paragraph) <= _MOST_CHARACTERS:
            paragraphs.append(paragraph)
            if (count := count + len(paragraph.split())) >= words:
                return paragraphs
    raise InputError(f"{text}: the benchmark needs {words:,} words, in paragraphs.")


def _compare(
    paragraphs: list[str], pythons: Mapping[str, str], variables: Mapping[str, str]
) -> Iterator[str]:
    words = _count_words(paragraphs)
    sentences = (each + "." for paragraph in paragraphs for each in paragraph.split(". "))
    is_short = (each for each in sentences if len(each.split()) in _SHORT_WORDS)
    short = list(islice(is_short, _ROUNDS * _SHORT_CALLS))
    for title, pipeline, mode, texts, size in [
        ("the parser, words/s", "parser", "pipe", paragraphs, words),
        ("the default pipeline, words/s", "default", "pipe", paragraphs, words),
        ("one short sentence a call, calls/s", "default", "calls", short, len(short)),
    ]:
        jobs = {name: Job(python, pipeline, mode) for name, python in pythons.items()}
        seconds = _seconds(jobs | {PEER: Job(sys.executable, PEER, mode)}, texts, variables)
        own = seconds.pop("ours")
        others = (
            f"{name} {size / each:,.0f} ({each / own:.2f}x)" for name, each in seconds.items()
        )
        yield f"{title}: {size / own:,.0f}; {'; '.join(others)}"


def _answers(paragraphs: list[str], large: bool) -> Iterator[str]:
    jobs = {mode: Job(sys.executable, "default", mode) for mode in ("pipe", "events", "triples")}
    seconds = _seconds(jobs, paragraphs, probes.ONE_THREAD)
    for mode in ("events", "triples"):
        yield f"doc._.{mode}: {seconds[mode] / seconds['pipe']:.0%} of the time of annotating"
    if large:
        few = paragraphs[: len(paragraphs) // 10]
        spent = _seconds({"large": Job(sys.executable, "large")}, few, probes.ONE_THREAD)["large"]
        yield f"the large model, words/s: {_count_words(few) / spent:,.0f}"


def _seconds(
    jobs: Mapping[str, Job], texts: Sequence[str], variables: Mapping[str, str]
) -> dict[str, float]:
    """Time the jobs on the texts. They take turns, a part at a time, and see each part once.

    The first part only warms them up, and the time is scaled to the whole.
    """
    seconds = dict.fromkeys(jobs, 0.0)
    with ExitStack() as stack:
        timers = {
            name: stack.enter_context(probes.start([job.python, probes.TIMER], variables))
            for name, job in jobs.items()
        }
        for part in range(_ROUNDS):
            for name, timer in timers.items():
                assert timer.stdin and timer.stdout
                request = [jobs[name].pipeline, jobs[name].mode, texts[part::_ROUNDS]]
                print(json.dumps(request), file=timer.stdin, flush=True)
                seconds[name] += float(timer.stdout.readline()) * (part > 0)
    share = 1 - sum(map(len, texts[::_ROUNDS])) / sum(map(len, texts))
    return {name: spent / share for name, spent in seconds.items()}


def _start_up(large: bool) -> Iterator[str]:
    loads = {"the default pipeline": "spacy_ssprpn.load()", PEER: f"spacy.load('{PEER}')"}
    loads |= {"the large model, cached": "spacy_ssprpn.load('large')"} if large else {}
    for name, load in loads.items():
        command = [sys.executable, "-c", _FIRST_RESULT.format(load)]
        yield f"start to first result, {name}: {min(_clock(command) for _ in range(3)):.1f} s"


def _commands(paragraphs: list[str], pythons: Mapping[str, str]) -> Iterator[str]:
    """Time `annotate` and `search` by the clock, with their start."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "text.txt")
        for texts in paragraphs[:1], paragraphs:
            source.write_text("\n\n".join(texts), encoding="utf-8")
            for words in ("annotate -f jsonl", "annotate -f csv", "search --lemma say"):
                command = ["-m", "spacy_ssprpn", *words.split(), str(source)]
                times = (f"{name} {_clock([at, *command]):.1f} s" for name, at in pythons.items())
                yield f"{words}, {_count_words(texts):,} words: {', '.join(times)}"


def outside_torch(text: str) -> Iterator[str]:
    """Measure the time that a GPU could not shorten, by running its code on the CPU."""
    paragraphs = sample_paragraphs(Path(text), _ROUNDS * _WORDS_A_ROUND)
    nlp = spacy_ssprpn.load(device="cpu")
    with as_if_accelerator():
        list(nlp.pipe(paragraphs[::_ROUNDS]))
        del paragraphs[::_ROUNDS]
        with torch.autograd.profiler.profile() as profile:
            began = time.perf_counter()
            words = sum(map(len, nlp.pipe(paragraphs)))
            spent = 1e6 * (time.perf_counter() - began)
    outside = (spent - profile.self_cpu_time_total) / words
    yield f"outside torch's operators, in a GPU's batches: {outside:.1f} µs a word"


def _clock(command: list[str]) -> float:
    began = time.perf_counter()
    with probes.start(command) as process:
        process.communicate()
    # `search` exits with 1 where it finds nothing.
    if process.returncode > ("search" in command):
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - began


def _count_words(texts: Sequence[str]) -> int:
    return sum(map(len, spacy.blank("en").pipe(texts)))
