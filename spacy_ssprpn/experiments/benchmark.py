"""Speed and memory on one core, each figure beside its peer's from the same run."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import spacy
import torch
from spacy.language import Language

from ..annotations.corpus import read_corpus, read_documents
from ..errors import SettingError
from ..models.batching import length_batches
from ..models.bundled import load_labeller
from ..networks.encoders.transformer import TransformerEncoder
from ..networks.layers import pad_ids
from ..structures.frames import Query
from ..structures.sentences import Sentence

PEER = "en_core_web_sm"
ROUNDS = 3
_PEER_BATCH_SIZES = (16, 64, 256)
_BERT_SAMPLE_STEP = 20
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_FIRST_RESULT = "import spacy; nlp = {}; doc = nlp('Scotty gazed at ugly gray slums.'); {}"
_PIPELINES: dict[str, dict[str, dict[str, Any]]] = {
    "parser": {"ss_prpn_parser": {}},
    "both components, no transformations": {
        "ss_prpn_parser": {},
        "adut_srl": {"transformations": []},
    },
    "both components, default settings": {"ss_prpn_parser": {}, "adut_srl": {}},
}


class Comparison(NamedTuple):
    name: str
    ours: float
    peer_name: str
    peer: float
    unit: str

    def __str__(self) -> str:
        return (
            f"{self.name}: {self.ours:,.1f} {self.unit}; {self.peer_name}: {self.peer:,.1f}; "
            f"ratio {self.ours / self.peer:.2f}"
        )


def compare_speeds(corpus: Path) -> Iterator[Comparison]:
    for package in (PEER, "transformers"):
        if not find_spec(package):
            raise SettingError(f"The benchmark needs {package}; see docs/results.md.")
    torch.set_num_threads(1)
    yield from _against_peer(_texts(corpus))
    yield _against_bert(list(read_corpus(corpus)))
    yield _start_up()


def _texts(corpus: Path) -> list[str]:
    return [" ".join(w for s in document for w in s.words) for document in read_documents(corpus)]


def _pipeline(name: str) -> Language:
    nlp = spacy.blank("en")
    for factory, config in _PIPELINES[name].items():
        nlp.add_pipe(factory, config=config | {"device": "cpu"})
    return nlp


def _fastest(jobs: dict[Any, Callable[[], object]]) -> dict[Any, float]:
    """Seconds for each job, the best of several rounds in which the jobs take turns."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - began)
    return best


def _count_words(nlp: Language, texts: Any, batch_size: int | None = None) -> int:
    return sum(map(len, nlp.pipe(texts, batch_size=batch_size)))


def _against_peer(texts: list[str]) -> Iterator[Comparison]:
    """Raw text in, so tokenising and finding sentences count. The peer gets its best batch size."""
    peer = spacy.load(PEER)
    jobs: dict[Any, Callable[[], object]] = {
        size: partial(_count_words, peer, texts, size) for size in _PEER_BATCH_SIZES
    }
    jobs |= {name: partial(_count_words, _pipeline(name), texts) for name in _PIPELINES}
    seconds = _fastest(jobs)
    words = _count_words(spacy.blank("en"), texts)
    peer_speed = words / min(seconds[size] for size in _PEER_BATCH_SIZES)
    for name in _PIPELINES:
        yield Comparison(name, words / seconds[name], PEER, peer_speed, "words/s")


def _against_bert(sentences: Sequence[Sentence]) -> Comparison:
    """BERT-base's shape with random weights, once for each gold verb, and with no decoding."""
    from transformers import BertConfig, BertModel

    labeller, bert = load_labeller(), BertModel(BertConfig()).eval()
    assert isinstance(labeller.encoder, TransformerEncoder)
    sample = sentences[::_BERT_SAMPLE_STEP]
    splitter = labeller.encoder.splitter  # the same pieces as bert-base-uncased's
    rows = [
        [splitter.start, *(id_ for ids in splitter.split(s.words) for id_ in ids), splitter.end]
        for s in sample
        for frame in s.frames or ()
        if s.tree and s.tree.tags[frame.predicate].startswith("VB")
    ]

    @torch.inference_mode()
    def run_bert() -> None:
        for batch in length_batches([len(row) for row in rows], 512):
            ids = pad_ids([rows[k] for k in batch], torch.device("cpu"))
            bert(ids, attention_mask=ids != 0)

    queries = [Query(sentence.words) for sentence in sentences]
    labeller.frames(queries)  # warm up
    seconds = _fastest({"ours": partial(labeller.frames, queries), "bert": run_bert})
    ours = sum(map(len, sentences)) / seconds["ours"]
    theirs = sum(map(len, sample)) / seconds["bert"]
    return Comparison("base labeller", ours, "BERT-base once a verb", theirs, "words/s")


def _python(code: str) -> str:
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | _ONE_THREAD, text=True)


def _start_up() -> Comparison:
    ours = "spacy.blank('en'); nlp.add_pipe('ss_prpn_parser'); nlp.add_pipe('adut_srl')"
    programs = {
        "ours": _FIRST_RESULT.format(ours, "doc._.trees; doc._.frames"),
        "peer": _FIRST_RESULT.format(f"spacy.load('{PEER}')", "doc.ents"),
    }
    seconds = _fastest({name: partial(_python, code) for name, code in programs.items()})
    return Comparison("start to first result", seconds["ours"], PEER, seconds["peer"], "s")


def measure_scale(text_file: Path) -> Iterator[str]:
    """Both components at their defaults on the lines of a file, each size in a new process."""
    for name, words, characters in (
        ("100k words as many Docs", 100_000, 0),
        ("1M words as many Docs", 1_000_000, 0),
        ("one Doc of 1M characters", 0, 1_000_000),
    ):
        call = f"_scale_probe({str(text_file)!r}, {words}, {characters})"
        result = json.loads(_python(f"from {__name__} import _scale_probe; {call}"))
        yield f"{name}: {result['speed']:,.0f} words/s, peak memory {result['megabytes']:,.0f} MB"


def _scale_probe(text_file: str, words: int, characters: int) -> None:
    import resource

    nlp = _pipeline("both components, default settings")
    nlp("Load the weights first.")
    with open(text_file, encoding="utf-8-sig") as file:
        began = time.perf_counter()
        if characters:
            done = len(nlp(file.read(characters)))
        else:
            lines, done = cycle(file), 0
            for doc in nlp.pipe(iter(lambda: "".join(islice(lines, 10)), None)):
                done += len(doc)
                if done >= words:
                    break
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"speed": done / (time.perf_counter() - began), "megabytes": megabytes}))
