"""Trains a plain BIO tagger in AllenNLP's style, as a base that owes nothing to this package.

It follows He, Lee, Lewis and Zettlemoyer (2017): word and predicate-mark embeddings, highway LSTMs
in alternating directions, and Viterbi decoding. It has no pretrained vectors, so it embeds endings.
"""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from spacy_ssprpn.errors import InputError, ModelError
from spacy_ssprpn.files import atomic_path
from spacy_ssprpn.pipeline.layers.basic import IGNORED, Dropout, pad_ids
from spacy_ssprpn.pipeline.models.batching import length_batches
from spacy_ssprpn.structures.frames import Frame
from spacy_ssprpn.structures.sentences import Sentence

FORMAT_VERSION = 1
OUTSIDE, VERB = "O", "B-V"
# A row with this mark on every word asks which words are predicates.
_PLAIN, _MARKED, _ASKING = range(3)
_WIDTH, _DEPTH = 128, 4
_BATCH_WORDS = 1200
_RATE = 0.004
_DROPOUT, _WORD_DROPOUT = 0.1, 0.08


def _keys(word: str) -> tuple[str, str, str]:
    lower = word.lower()
    return f"word {lower}", f"ending {lower[-3:]}", f"shape {word[0].isupper()} {word.isalpha()}"


class BioTagger(nn.Module):
    def __init__(self, keys: Sequence[str], tags: Sequence[str]) -> None:
        super().__init__()
        self.keys, self.tags = list(keys), list(tags)
        self._ids = {key: index for index, key in enumerate(keys, 1)}
        self.embedding = nn.Embedding(1 + len(keys), _WIDTH)
        self.mark = nn.Embedding(3, _WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.1)
        nn.init.normal_(self.mark.weight, std=0.3)
        self.layers = nn.ModuleList(
            nn.LSTM(_WIDTH, _WIDTH, batch_first=True) for _ in range(_DEPTH)
        )
        self.gates = nn.ModuleList(nn.Linear(_WIDTH, _WIDTH) for _ in range(_DEPTH))
        self.norm = nn.LayerNorm(_WIDTH)
        self.dropout = Dropout(_DROPOUT)
        self.output = nn.Linear(_WIDTH, len(tags))
        self._inside = np.flatnonzero([tag[0] == "I" for tag in tags])
        begins = [self.tags.index("B" + tag[1:]) for tag in tags if tag[0] == "I"]
        self._begins = np.array(begins, np.int64)

    def ids(self, words: Sequence[str]) -> list[int]:
        return [self._ids.get(key, 0) for word in words for key in _keys(word)]

    def forward(self, ids: Tensor, marks: Tensor, lengths: Tensor) -> Tensor:
        """Return each tag's logit, from `ids`, [rows, words, keys], and `marks`, [rows, words]."""
        size = marks.shape[1]
        mirror = ((lengths[:, None] - 1 - torch.arange(size, device=ids.device)) % size)[..., None]
        states = self.norm(self.embedding(ids).sum(dim=2) + self.mark(marks))
        for layer, gate in zip(self.layers, self.gates, strict=True):
            inputs = self.dropout(states)
            states = states + gate(inputs).sigmoid() * layer(inputs)[0]
            states = states.gather(1, mirror.expand_as(states))
        return self.output(self.dropout(states))

    @torch.inference_mode()
    def predict_tokenized(self, words: list[str]) -> dict[str, Any]:
        """Return AllenNLP's output, with one entry for each predicate that the tagger finds."""
        ids, length = torch.tensor(self.ids(words)).view(1, -1, 3), torch.tensor([len(words)])
        asked = self(ids, torch.full((1, len(words)), _ASKING), length)[0]
        predicates = (asked.argmax(dim=-1) == self.tags.index(VERB)).nonzero()[:, 0]
        verbs = []
        if len(predicates):
            marks = nn.functional.one_hot(predicates, len(words))
            logits = self(ids.expand(len(marks), -1, -1), marks, length.expand(len(marks)))
            logits[..., self.tags.index(VERB)] = 1e4 * (2 * marks - 1)
            for predicate, path in zip(predicates, self._best_paths(logits.numpy()), strict=True):
                verbs.append({"verb": words[predicate], "tags": [self.tags[k] for k in path]})
        return {"verbs": verbs, "words": words}

    def _best_paths(self, logits: np.ndarray) -> np.ndarray:
        """Return the likeliest tags, [rows, words], in which each I-X follows a B-X or an I-X."""
        rows, inside, begins = np.arange(len(logits)), self._inside, self._begins
        best = logits[:, 0].copy()
        best[:, inside] = -np.inf
        pointers = []
        for scores in logits.swapaxes(0, 1)[1:]:
            previous = np.repeat(best.argmax(axis=1)[:, None], len(self.tags), axis=1)
            previous[:, inside] = np.where(best[:, inside] > best[:, begins], inside, begins)
            best = best[rows[:, None], previous] + scores
            pointers.append(previous)
        path = [best.argmax(axis=1)]
        for previous in reversed(pointers):
            path.append(previous[rows, path[-1]])
        return np.stack(path[::-1], axis=1)

    def save(self, path: Path) -> None:
        settings = {"version": FORMAT_VERSION, "keys": self.keys, "tags": self.tags}
        weights = {name: value.cpu().half() for name, value in self.state_dict().items()}
        with atomic_path(path) as scratch:
            save_file(weights, scratch, {"tagger": json.dumps(settings)})

    @classmethod
    def load(cls, path: Path) -> "BioTagger":
        try:
            with safe_open(path, "pt") as stored:
                settings = json.loads(stored.metadata()["tagger"])
                if settings["version"] != FORMAT_VERSION:
                    raise ValueError(f"format {settings['version']} is unknown")
                tagger = cls(settings["keys"], settings["tags"])
                tagger.load_state_dict({name: stored.get_tensor(name) for name in stored.keys()})  # noqa: SIM118
        except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
            remedy = "write it with `python -m scripts adut train-tagger`"
            raise ModelError(f"{path}: {error}; {remedy}") from error
        return tagger.eval()


def _tags_of(frame: Frame, length: int) -> list[str]:
    tags = [OUTSIDE] * length
    for start, end, label, _ in frame.arguments:
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    for particle in frame.particles:
        tags[particle] = "B-C-V"
    tags[frame.predicate] = VERB
    return tags


def _rows_of(sentence: Sentence) -> Iterator[tuple[list[int], list[str]]]:
    """Yield the marks and tags of each row that a sentence teaches."""
    positions, frames = range(len(sentence)), sentence.frames or ()
    if sentence.frames is not None and sentence.all_predicates:
        predicates = {frame.predicate for frame in frames}
        yield [_ASKING] * len(positions), [VERB if k in predicates else OUTSIDE for k in positions]
    for frame in frames:
        marks = [_MARKED if k == frame.predicate else _PLAIN for k in positions]
        yield marks, _tags_of(frame, len(sentence))


def train_tagger(
    sentences: Sequence[Sentence], epochs: int, device: torch.device, report: Callable[[str], None]
) -> BioTagger:
    if not any(sentence.frames for sentence in sentences):
        raise InputError("the training data has no frames; see `spacy-ssprpn convert`")
    torch.manual_seed(0)
    rows = [(sentence.words, *row) for sentence in sentences for row in _rows_of(sentence)]
    counts = Counter(key for s in sentences for word in s.words for key in _keys(word))
    tags = sorted({tag for _, _, row in rows for tag in row})
    tagger = BioTagger([key for key, count in counts.items() if count > 1], tags).to(device)
    ids = {sentence.words: tagger.ids(sentence.words) for sentence in sentences}
    tag_ids = {tag: index for index, tag in enumerate(tags)}
    batches = []
    for indices in length_batches([len(words) for words, _, _ in rows], _BATCH_WORDS):
        words, marks, wanted = zip(*(rows[k] for k in indices), strict=True)
        batches.append(
            (
                pad_ids([ids[each] for each in words], device).view(len(words), -1, 3),
                pad_ids(marks, device),
                torch.tensor([*map(len, words)], device=device),
                pad_ids([[tag_ids[tag] for tag in row] for row in wanted], device, IGNORED),
            )
        )
    optimiser = torch.optim.AdamW(tagger.parameters(), _RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * len(batches))
    shuffler = random.Random(0)
    for epoch in range(1, epochs + 1):
        total = torch.zeros((), device=device)
        for keys, mark, lengths, targets in shuffler.sample(batches, len(batches)):
            kept = torch.rand(keys.shape, device=device) > _WORD_DROPOUT
            logits = tagger(keys * kept, mark, lengths)
            loss = nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.detach()
        report(f"epoch {epoch}: loss {total.item() / len(batches):.3f}")
    return tagger.cpu().eval()
