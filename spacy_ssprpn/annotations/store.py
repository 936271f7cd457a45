"""Trees and frames kept in `Doc.user_data`, one record a sentence and layer.

A record has the key of a Span extension value, `("._.", name, start_char, end_char)`, so spaCy
saves it and moves it along when Docs are cut or joined. The name holds a checksum of the words:
once a sentence's tokens or edges change, its record is no longer found, so it cannot go stale.
A second record under a fixed name keeps those words, so that a merge of tokens can be followed.
Values are nested sequences of numbers and strings that begin with the format version.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from ..errors import AnnotationError
from ..structures.frames import Argument, Frame
from ..structures.merging import Merge
from ..structures.sentences import Sentence
from ..structures.trees import Bracket, Tree
from .segmentation import marked_sentences, texts_of

FORMAT_VERSION = 2

_TREE = "tree"
_FRAMES = "frames"
_WORDS = "words"
_COMPONENTS = {_TREE: "ss_prpn_parser", _FRAMES: "adut_srl"}


def write_tree(tokens: Sequence[Token], tree: Tree) -> None:
    if len(tree) != len(tokens):
        raise ValueError(f"A tree over {len(tree)} words does not fit {len(tokens)} tokens.")
    brackets = [(int(start), int(end), label) for start, end, label in tree.brackets]
    _write(tokens, _TREE, tuple(tree.tags), brackets, tree.functions, tree.probabilities)


def write_frames(
    tokens: Sequence[Token], frames: Iterable[Frame], all_predicates: bool = True
) -> None:
    rows = [
        (
            int(frame.predicate),
            frame.roleset,
            [(int(a.start), int(a.end), a.label, float(a.score)) for a in frame.arguments],
            [int(particle) for particle in frame.particles],
        )
        for frame in frames
    ]
    _write(tokens, _FRAMES, rows, all_predicates)


def read_tree(tokens: Sequence[Token]) -> Tree | None:
    """The tree written for these tokens, or for them before a merge that crosses no phrase."""
    if record := _read(tokens, _TREE):
        return _tree_of(record)
    merge, record = _read_before_merge(tokens, _TREE)
    return merge.tree(_tree_of(record)) if merge else None


def read_tags(tokens: Sequence[Token]) -> tuple[str, ...] | None:
    """Those of `read_tree`, without the cost of its brackets."""
    if record := _read(tokens, _TREE):
        return tuple(record[0])
    tree = read_tree(tokens)
    return tree.tags if tree else None


def _tree_of(record: Sequence[Any]) -> Tree:
    # Version 1 ends after the brackets.
    tags, brackets = record[:2]
    functions, probabilities = record[2:4] or (None, None)
    return Tree(
        tuple(tags),
        tuple(map(Bracket._make, brackets)),
        None if functions is None else tuple(map(tuple, functions)),
        None if probabilities is None else tuple(probabilities),
    )


def read_frames(tokens: Sequence[Token]) -> tuple[Frame, ...] | None:
    """The frames written for these tokens, or for them before a merge that crosses no argument."""
    return _read_frames(tokens)[0]


def _read_frames(tokens: Sequence[Token]) -> tuple[tuple[Frame, ...] | None, bool]:
    if record := _read(tokens, _FRAMES):
        return _frames_of(record), record[1]
    merge, record = _read_before_merge(tokens, _FRAMES)
    return (merge.frames(_frames_of(record)), record[1]) if merge else (None, True)


def require_tree(tokens: Sequence[Token]) -> Tree:
    """As `read_tree`, with an error that says why there is none."""
    tree = read_tree(tokens)
    if tree is None:
        raise _missing(tokens, _TREE)
    return tree


def require_frames(tokens: Sequence[Token]) -> tuple[Frame, ...]:
    """As `read_frames`, with an error that says why there are none."""
    frames = read_frames(tokens)
    if frames is None:
        raise _missing(tokens, _FRAMES)
    return frames


def read_sentences(doc: Doc) -> list[Sentence]:
    """Every sentence with the layers it has. A layer lost to a change of the Doc is an error."""
    coverage = cache(lambda layer: _coverage(doc, layer))
    sentences = []
    for tokens in marked_sentences(doc[:]):
        tree, (frames, all_predicates) = read_tree(tokens), _read_frames(tokens)
        for layer, found in (_TREE, tree), (_FRAMES, frames):
            if found is None and _is_covered(tokens, coverage(layer)):
                raise _missing(tokens, layer)
        sentences.append(Sentence(texts_of(tokens), tree, frames, all_predicates))
    return sentences


def make_doc(vocab: Vocab, sentences: Iterable[Sentence]) -> Doc:
    """A Doc with these words, every sentence boundary set, and these analyses."""
    kept = [sentence for sentence in sentences if sentence.words]
    words = [word for sentence in kept for word in sentence.words]
    for word in words:
        if not word.strip():
            raise AnnotationError(f"{word!r} cannot be a word: it is empty or white space.")
    starts: list[Any] = [index == 0 for sentence in kept for index in range(len(sentence))]
    doc = Doc(vocab, words=words, sent_starts=starts)
    for tokens, sentence in zip(marked_sentences(doc[:]), kept, strict=True):
        if sentence.tree is not None:
            write_tree(tokens, sentence.tree)
        if sentence.frames is not None:
            write_frames(tokens, sentence.frames, sentence.all_predicates)
    return doc


def _frames_of(record: Sequence[Any]) -> tuple[Frame, ...]:
    return tuple(
        Frame(predicate, roleset, tuple(map(Argument._make, arguments)), tuple(particles))
        for predicate, roleset, arguments, particles in record[0]
    )


def _prefix(layer: str) -> str:
    return f"ssprpn_{layer}_"


def _key(tokens: Sequence[Token], layer: str, name: str) -> Any:
    """A tuple, like spaCy's own keys, although its type stubs allow only strings."""
    last = tokens[-1]
    return "._.", _prefix(layer) + name, tokens[0].idx, last.idx + len(last)


def _checksum(words: Sequence[str]) -> str:
    joined = "\0".join(words)
    return f"{zlib.crc32(joined.encode()):08x}"


def _write(tokens: Sequence[Token], layer: str, *fields: Any) -> None:
    words, records = texts_of(tokens), tokens[0].doc.user_data
    records[_key(tokens, layer, _checksum(words))] = (FORMAT_VERSION, *fields)
    records[_key(tokens, layer, _WORDS)] = (FORMAT_VERSION, *words)


def _read_before_merge(tokens: Sequence[Token], layer: str) -> tuple[Merge | None, Sequence[Any]]:
    words = _read(tokens, layer, _WORDS)
    if words and (record := _read(tokens, layer, _checksum(words))):
        return Merge.between(words, [token.text for token in tokens]), record
    return None, ()


def _read(tokens: Sequence[Token], layer: str, name: str = "") -> Sequence[Any] | None:
    name = name or _checksum(texts_of(tokens))
    record = tokens[0].doc.user_data.get(_key(tokens, layer, name))
    if record is None:
        return None
    if record[0] not in range(1, FORMAT_VERSION + 1):
        raise AnnotationError(
            f"This Doc's analyses are stored in format {record[0]}, and this release reads up "
            f"to {FORMAT_VERSION}. Upgrade spacy-ssprpn, or run the pipeline on the Doc again."
        )
    return record[1:]


def _coverage(doc: Doc, layer: str) -> bytearray:
    """For each character, whether some record of the layer was written over it."""
    length = doc[-1].idx + len(doc[-1])
    covered = bytearray(length)
    for key in doc.user_data:
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(_prefix(layer)):
            start, end = max(key[2], 0), min(key[3], length)
            if start < end:
                covered[start:end] = b"\1" * (end - start)
    return covered


def _is_covered(tokens: Sequence[Token], coverage: bytearray) -> bool:
    return any(coverage[token.idx] for token in tokens)


def _missing(tokens: Sequence[Token], layer: str) -> AnnotationError:
    opening = " ".join(token.text for token in tokens[:6])[:60]
    sentence = f"The sentence at token {tokens[0].i} ({opening!r})"
    component = _COMPONENTS[layer]
    if _is_covered(tokens, _coverage(tokens[0].doc, layer)):
        return AnnotationError(
            f"{sentence} has lost its {layer}: its tokens or boundaries changed after {component} "
            f"ran, and not just by merges that fit the {layer}. Run {component} on the Doc again, "
            "or place it after the step that changes them."
        )
    return AnnotationError(
        f'{sentence} has no {layer}. Add the component with nlp.add_pipe("{component}"). If the '
        "Doc was saved or cut, use DocBin(store_user_data=True) or as_doc(copy_user_data=True)."
    )
