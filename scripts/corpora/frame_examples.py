"""This module cleans the example sentences of PropBank's frame files for use in training."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from spacy_ssprpn.annotations.readers.penn import unescape
from spacy_ssprpn.structures.frames import Argument, Frame
from spacy_ssprpn.structures.lexicon.frame_files import Example, Roleset
from spacy_ssprpn.structures.sentences import Sentence

SHORT_EXAMPLE_WORDS = 9
MAX_CROPPED_WORDS = 20

_MODIFIERS = "ADJ|ADV|CAU|COM|CXN|DIR|DIS|EXT|GOL|LOC|LVB|MNR|MOD|NEG|PRD|PRP|PRR|REC|TMP"
_LABEL = re.compile(rf"([RC]-)?ARG([0-5A]|M-({_MODIFIERS}))")
_CORE_LABEL = re.compile(r"ARG[0-5A]")
_RENAMED_LABELS = {"ARGM-PNC": "ARGM-PRP"}
_NOT_A_TREEBANK_WORD = re.compile(
    r"""
    \* | [LR][RCS]B | \ufffd | ^/[.?-]$         # traces, broken escapes and speech markup
    | ^[("“\[$]\w | \w[,;:?!)"”\]%]$ | ^[a-z]{4,}\.$  # punctuation left on a word
    | \w(n['’]t|['’](s|re|ve|ll|d|m))$          # clitics left on a word
    """,
    re.VERBOSE,
)


def example_sentences(rolesets: Iterable[Roleset]) -> list[Sentence]:
    """Return the sound examples, with one sentence for all those that share a text."""
    frames: dict[tuple[str, ...], dict[int, Frame]] = {}
    for roleset in rolesets:
        for example in roleset.examples:
            words = tuple(map(unescape, example.words))
            frame = _frame(roleset.id, example)
            if frame and not any(map(_NOT_A_TREEBANK_WORD.search, words)):
                frames.setdefault(words, {}).setdefault(frame.predicate, frame)
    return [
        Sentence(words, frames=tuple(found[at] for at in sorted(found)), all_predicates=False)
        for words, found in frames.items()
    ]


def cropped(example: Sentence) -> Sentence | None:
    """Cut an example down to its arguments, or return None if it is still long.

    An example labels one predicate, so the words around it cost training time and teach nothing.
    """
    frames = example.frames or ()
    edges = [edge for frame in frames for each in frame.arguments for edge in each[:2]]
    edges += [k + side for f in frames for k in (f.predicate, *f.particles) for side in (0, 1)]
    start, end = min(edges), max(edges)
    if len(example) <= SHORT_EXAMPLE_WORDS:
        return example
    if end - start > MAX_CROPPED_WORDS:
        return None
    moved = tuple(frame.moved(lambda position: position - start) for frame in frames)
    return Sentence(example.words[start:end], frames=moved, all_predicates=False)


def _frame(roleset: str, example: Example) -> Frame | None:
    # MASC is held out as a whole, also the documents whose text is not at hand to compare.
    if "masc" in example.source.lower() or not _offsets_match(example):
        return None
    # Of "took off" in take_off.01, the predicate is the one word that is not a particle.
    particles = roleset.rpartition(".")[0].split("_")[1:]
    positions = sorted(set(example.predicate_positions))
    heads = [at for at in positions if example.words[at].lower() not in particles]
    arguments = sorted(
        Argument(start, end, _RENAMED_LABELS.get(label, label))
        for start, end, label, _ in example.arguments
    )
    extents = sorted([(at, at + 1) for at in positions] + [each[:2] for each in arguments])
    overlapping = any(left[1] > right[0] for left, right in pairwise(extents))
    if len(heads) != 1 or overlapping or not _valid_labels([each.label for each in arguments]):
        return None
    positions.remove(heads[0])
    return Frame(heads[0], roleset, tuple(arguments), tuple(positions))


def _offsets_match(example: Example) -> bool:
    words = dict(enumerate(example.words))
    return tuple(map(words.get, example.predicate_positions)) == example.predicate_words and all(
        0 <= start < end <= len(words) and example.words[start:end] == text
        for start, end, _, text in example.arguments
    )


def _valid_labels(labels: Sequence[str]) -> bool:
    """Tell whether an example's labels are sound. One without any was never annotated."""
    return bool(labels) and all(
        _LABEL.fullmatch(label)
        and not (_CORE_LABEL.fullmatch(label) and label in labels[:index])
        and not (label.startswith("C-") and label[2:] not in labels[:index])
        and not (label.startswith("R-") and label[2:] not in labels)
        for index, label in enumerate(labels)
    )
