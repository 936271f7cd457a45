"""Makes the multilingual model's training corpus from English trees and frames alone."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle
from pathlib import Path

import torch
from spacy.util import minibatch
from tokenizers import Tokenizer

from spacy_ssprpn.annotations.corpus import read_corpus, write_corpus
from spacy_ssprpn.pipeline.encoders.pretrained import load_pretrained
from spacy_ssprpn.pipeline.labeller.light_verbs import POINTER
from spacy_ssprpn.structures.frames import UNKNOWN_ROLESET
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.training.distillation.shards import ShardFolder

from .drafts import Draft
from .grammars import GRAMMARS, Grammar
from .reordering import reorder
from .wording import reword

DICTIONARY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REWRITTEN_SHARE = 0.65
_SIMILAR_WORDS = 3
_CHUNK = 1000
_LONGEST = 60
_DOCUMENT_SENTENCES = 50

Similar = dict[str, list[str]]


def sources_in(corpus: Path, labels: Path) -> list[tuple[Path, int]]:
    """List the English corpora, gold and model-labelled, with the words to take from each."""
    shards = {"masc": 300_000, "text": 2_800_000, "craft": 80_000, "everyday": 20_000}
    return [(corpus / "ewt-train.spacy", 800_000), *((labels / k, n) for k, n in shards.items())]


def make_corpus(sources: Sequence[tuple[Path, int]], output: Path, seed: int = 0) -> None:
    """Write about the given number of words from each source, with a share of them rewritten."""
    english = [each for path, words in sources for each in _sample(path, words, seed)]
    vocabulary = sorted({w.lower() for each in english for w in each.words if w.isalpha()})
    scripts = {grammar.script for _, grammar in GRAMMARS.values()}
    similar = similar_words(vocabulary, scripts, DICTIONARY)
    shares, grammars = zip(*GRAMMARS.values(), strict=True)
    chance, sentences = random.Random(seed), []
    for sentence in map(with_verbs_only, english):
        grammar, rewritten = chance.choices(grammars, shares)[0], None
        if chance.random() < REWRITTEN_SHARE:
            rewritten = rewrite(sentence, grammar, similar[grammar.script], chance)
        sentences.append(rewritten or sentence)
    write_corpus(output, minibatch(sentences, _DOCUMENT_SENTENCES))


def rewrite(
    sentence: Sentence, grammar: Grammar, similar: Similar, chance: random.Random
) -> Sentence | None:
    """Return the sentence in a grammar's order and words, or None if its frames do not survive."""
    draft = Draft(sentence)
    first = draft.tree.leaves[0]
    was_capital = first.word.istitle()
    if was_capital and not first.label.startswith("NNP") and first.word != "I":
        first.word = first.word.lower()
    reorder(draft, grammar, chance)
    reword(draft, grammar, similar, chance)
    if (result := draft.finish()) and was_capital:
        opening, *rest = result.words
        return replace(result, words=(opening[0].upper() + opening[1:], *rest))
    return result


def with_verbs_only(sentence: Sentence) -> Sentence:
    """Drop what is particular to English: rolesets, and the frames of nouns and light verbs."""
    assert sentence.tree is not None
    verbs = [f for f in sentence.frames or () if sentence.tree.tags[f.predicate].startswith("VB")]
    frames = tuple(
        replace(frame, roleset=UNKNOWN_ROLESET)
        for frame in verbs
        if not any(each.label.endswith(POINTER) for each in frame.arguments)
    )
    is_whole = sentence.all_predicates and len(frames) == len(verbs)
    return replace(sentence, frames=frames, all_predicates=is_whole)


def similar_words(words: Sequence[str], scripts: Iterable[str], model: str) -> dict[str, Similar]:
    """Find, in each script, the word pieces that a multilingual sentence encoder puts nearest.

    These are mostly translations, so the encoder stands in for a dictionary.
    """
    encoder = load_pretrained(model).frozen_copy()
    pieces = Tokenizer.from_str(encoder.splitter.definition).get_vocab()

    @torch.inference_mode()
    def embedded(texts: Sequence[str]) -> torch.Tensor:
        parts = (encoder([(text,) for text in part])[:, 0] for part in minibatch(texts, _CHUNK))
        return _centred(torch.cat(list(parts)))

    vectors, found = embedded(words), {}
    for script in scripts:
        matching = {piece.lstrip("▁") for piece in pieces if re.fullmatch(script, piece)}
        texts = sorted({text for text in matching if text == text.lower()}.difference(words))
        targets = embedded(texts).T
        nearest = ((part @ targets).topk(_SIMILAR_WORDS).indices for part in vectors.split(_CHUNK))
        rows = chain.from_iterable(part.tolist() for part in nearest)
        found[script] = {w: [texts[k] for k in row] for w, row in zip(words, rows, strict=True)}
    return found


def _centred(vectors: torch.Tensor) -> torch.Tensor:
    """Remove what the vectors share, which is mostly their language, and give them length 1."""
    return torch.nn.functional.normalize(vectors - vectors.mean(0), dim=1).bfloat16()


def _sample(path: Path, words: int, seed: int) -> Iterator[Sentence]:
    """Yield about `words` words of a corpus or a folder of shards. A small corpus is repeated."""
    if path.is_dir():
        sentences: Iterable[Sentence] = ShardFolder(path).sentences(seed)
    else:
        every = list(read_corpus(path))
        sentences = cycle(random.Random(seed).sample(every, len(every)))
    for sentence in sentences:
        if words <= 0:
            return
        if sentence.tree and sentence.frames is not None and len(sentence) <= _LONGEST:
            words -= len(sentence)
            yield sentence
