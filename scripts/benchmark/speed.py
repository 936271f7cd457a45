"""Speed on raw text, on short calls and from a cold start, beside the peers."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import spacy
import torch
from spacy.language import Language

from spacy_ssprpn.annotations.corpus import read_corpus, read_documents
from spacy_ssprpn.errors import InputError, SettingError
from spacy_ssprpn.pipeline.components.weights import Weights
from spacy_ssprpn.pipeline.encoders.transformer import TransformerEncoder
from spacy_ssprpn.pipeline.labeller.model import Labeller
from spacy_ssprpn.pipeline.layers.basic import pad_ids
from spacy_ssprpn.pipeline.models.batching import length_batches
from spacy_ssprpn.structures.frames import Query
from spacy_ssprpn.structures.sentences import Sentence

from . import probes
from .probes import BOTH, PARSER, UNTRANSFORMED, fastest, pipeline, print_in_new_process

PEER = "en_core_web_sm"
_PEER_BATCH_SIZES = (16, 64, 256)
_DOCUMENT_STEP = 3
_SHORT_WORDS, _SHORT_CALLS, _BUSY_CALLS = range(6, 13), 60, 20
_BERT_SAMPLE_STEP = 20
_FIRST_RESULT = "import spacy; nlp = {}; doc = nlp('Scotty gazed at ugly gray slums.'); {}"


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


def print_speeds(corpus: Path) -> None:
    for package in (PEER, "transformers"):
        if not find_spec(package):
            raise SettingError(f"The benchmark needs {package}; see docs/speed.md.")
    if not _short_texts(str(corpus)):
        raise InputError(f"{corpus}: the benchmark needs some sentences of 6 to 12 words.")
    print_in_new_process(against_peer, str(corpus), [PARSER, UNTRANSFORMED, BOTH])
    if probes.can_hold_to_avx2():
        held = probes.HELD_TO_AVX2
        print_in_new_process(against_peer, str(corpus), [PARSER, BOTH], variables=held)
    print_in_new_process(on_a_busy_machine, str(corpus), variables={})
    print_in_new_process(against_bert, str(corpus))
    print(_start_up(), flush=True)


def _documents(corpus: str) -> list[list[Sentence]]:
    return list(read_documents(Path(corpus)))[::_DOCUMENT_STEP]


def _short_texts(corpus: str) -> list[str]:
    short = (s for s in read_corpus(Path(corpus)) if len(s) in _SHORT_WORDS)
    return [" ".join(sentence.words) for sentence in short][:_SHORT_CALLS]


def _count_words(nlp: Language, texts: list[str], batch_size: int | None = None) -> int:
    return sum(map(len, nlp.pipe(texts, batch_size=batch_size)))


def _one_by_one(nlp: Language, texts: list[str]) -> None:
    for text in texts:
        nlp(text)


def against_peer(corpus: str, names: list[str]) -> Iterator[object]:
    """Raw text in, so tokenising and finding sentences count. The peer gets its best batch size."""
    yield f"== {probes.describe_kernels()}"
    texts = [" ".join(w for s in document for w in s.words) for document in _documents(corpus)]
    short, peer = _short_texts(corpus), spacy.load(PEER)
    ours = {name: pipeline(name) for name in names}
    words = sum(len(peer.make_doc(text)) for text in texts)
    by_size = {size: partial(_count_words, peer, texts, size) for size in _PEER_BATCH_SIZES}
    trial = fastest(by_size, rounds=1)
    best_size = min(trial, key=trial.__getitem__)
    jobs: dict[Any, Callable[[], object]] = {PEER: by_size[best_size]}
    jobs |= {name: partial(_count_words, nlp, texts) for name, nlp in ours.items()}
    jobs |= {nlp: partial(_one_by_one, nlp, short) for nlp in (peer, ours[BOTH])}
    seconds = fastest(jobs)
    for name in names:
        yield Comparison(name, words / seconds[name], PEER, words / seconds[PEER], "words/s")
    own, other = (len(short) / seconds[nlp] for nlp in (ours[BOTH], peer))
    yield Comparison(f"{BOTH}, one short sentence a call", own, PEER, other, "calls/s")


def _spin() -> None:
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive():
        sum(range(10**6))


def on_a_busy_machine(corpus: str) -> Iterator[object]:
    """Short calls with torch's default threads and with one, while each core has other work."""
    yield f"== {probes.describe_kernels()}"
    nlp, short, default = (
        pipeline(BOTH),
        _short_texts(corpus)[:_BUSY_CALLS],
        torch.get_num_threads(),
    )
    rivals = [multiprocessing.Process(target=_spin, daemon=True) for _ in range(default)]
    for rival in rivals:
        rival.start()

    def calls(threads: int) -> None:
        torch.set_num_threads(threads)
        _one_by_one(nlp, short)

    seconds = fastest({count: partial(calls, count) for count in (default, 1)}, time.perf_counter)
    for rival in rivals:
        rival.terminate()
    own, alone = len(short) / seconds[default], len(short) / seconds[1]
    name = f"short calls on a busy machine, torch's {default} threads"
    yield Comparison(name, own, "one thread", alone, "calls/s")


def against_bert(corpus: str) -> Iterator[Comparison]:
    """BERT-base's shape with random weights, once for each gold verb, and with no decoding."""
    from transformers import BertConfig, BertModel

    labeller, bert = Weights(Labeller).get(), BertModel(BertConfig()).eval()
    assert isinstance(labeller.encoder, TransformerEncoder)
    sentences = [sentence for document in _documents(corpus) for sentence in document]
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
    seconds = fastest({"ours": partial(labeller.frames, queries), "bert": run_bert})
    ours = sum(map(len, sentences)) / seconds["ours"]
    theirs = sum(map(len, sample)) / seconds["bert"]
    yield Comparison("base labeller", ours, "BERT-base once a verb", theirs, "words/s")


def _start_up() -> Comparison:
    ours = "spacy.blank('en'); nlp.add_pipe('ss_prpn_parser'); nlp.add_pipe('adut_srl')"
    programs = {
        "ours": _FIRST_RESULT.format(ours, "doc._.trees; doc._.frames"),
        "peer": _FIRST_RESULT.format(f"spacy.load('{PEER}')", "doc.ents"),
    }
    jobs = {name: partial(probes.python, code) for name, code in programs.items()}
    seconds = fastest(jobs, time.perf_counter)
    return Comparison("start to first result", seconds["ours"], PEER, seconds["peer"], "s")
