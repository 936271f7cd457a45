"""What gold tokens hide: roles from raw text, and verbs that training never saw."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_ssprpn.annotations.corpus import read_corpus, read_documents
from spacy_ssprpn.annotations.plain_data import make_doc, read_sentences
from spacy_ssprpn.annotations.sentences import marked_sentences
from spacy_ssprpn.scoring.counts import Counts
from spacy_ssprpn.scoring.roles import score_frame
from spacy_ssprpn.structures.frames import Frame
from spacy_ssprpn.structures.sentences import Sentence
from spacy_ssprpn.structures.trees import Extent

from ..corpora.ewt import read_ewt_text
from ..corpora.running_text import RunningText, written_form

# A text, and its gold sentences with the characters of each of their words.
Located = tuple[str, list[tuple[Sentence, Sequence[Extent]]]]

_SENTENCES_A_PARAGRAPH = 8
_TRAINING_SETS = ("ewt-train", "frame-examples")


def measure_prose(nlp: Language, downloads: Path, corpus: Path, split: str) -> Iterator[str]:
    gold = {sentence.words: sentence for sentence in read_corpus(corpus / f"ewt-{split}.spacy")}
    ewt = raw_role_counts(nlp, [as_written(text, gold) for text in read_ewt_text(downloads, split)])
    yield f"role F1 from raw text, EWT {split} as written: {100 * ewt.f1:.2f}"
    paragraphs = [
        _detokenised(document[start : start + _SENTENCES_A_PARAGRAPH])
        for document in read_documents(corpus / f"masc-{split}.spacy")
        for start in range(0, len(document), _SENTENCES_A_PARAGRAPH)
    ]
    masc = raw_role_counts(nlp, paragraphs, verbs_only=True)
    yield f"role F1 from raw text, MASC {split} detokenised, verbs: {100 * masc.f1:.2f}"
    training = (s for name in _TRAINING_SETS for s in read_corpus(corpus / f"{name}.spacy"))
    seen = {s.words[frame.predicate].lower() for s in training for frame in s.frames or ()}
    for tag, (framed, verbs) in _unseen_verbs(nlp, read_corpus(corpus / "craft-dev.spacy"), seen):
        yield f"unseen verbs with a frame, CRAFT dev, {tag}: {framed} of {verbs}"


def raw_role_counts(nlp: Language, texts: Sequence[Located], verbs_only: bool = False) -> Counts:
    """Arguments match by their characters, and predicates by their last one."""
    counts = Counts()
    for (_, sentences), doc in zip(texts, nlp.pipe(text for text, _ in texts), strict=True):
        found = _predicted_frames(doc)
        for sentence, extents in sentences:
            wanted = {f.predicate: f for f in _by_character(sentence.frames or (), extents)}
            tags = sentence.tree.tags if sentence.tree else ()
            for (start, end), tag in zip(extents, tags, strict=True):
                if tag.startswith("VB") or not verbs_only:
                    for last in range(start + 1, end + 1):
                        counts += score_frame(wanted.get(last), found.get(last))
    return counts


def _predicted_frames(doc: Doc) -> dict[int, Frame]:
    return {
        frame.predicate: frame
        for tokens in marked_sentences(doc[:])
        for frame in _by_character(
            tokens.stored_frames or (), list(zip(tokens.starts, tokens.ends, strict=True))
        )
    }


def _by_character(frames: Iterable[Frame], words: Sequence[Extent]) -> Iterator[Frame]:
    for frame in frames:
        arguments = (
            a._replace(start=words[a.start][0], end=words[a.end - 1][1]) for a in frame.arguments
        )
        yield Frame(words[frame.predicate][1], frame.roleset, tuple(arguments))


def as_written(text: RunningText, gold: dict[tuple[str, ...], Sentence]) -> Located:
    """Sentences that have no gold frames stay in the text, and are not scored."""
    keyed = ((tuple(text.text[a:b] for a, b in words), words) for words in text.sentences)
    return text.text, [(gold[key], words) for key, words in keyed if key in gold]


def _detokenised(sentences: Sequence[Sentence]) -> Located:
    text, located = "", list[tuple[Sentence, Sequence[Extent]]]()
    for sentence in sentences:
        end = len(text)
        text += written_form(sentence) + " "
        extents = []
        for word in sentence.words:
            start = text.find(word, end, end + len(word) + 1)
            # The stop after a final abbreviation is not written.
            start, end = (end, end) if start < 0 else (start, start + len(word))
            extents.append((start, end))
        located.append((sentence, extents))
    return text.rstrip(), located


def _unseen_verbs(
    nlp: Language, sentences: Iterable[Sentence], seen: set[str]
) -> list[tuple[str, tuple[int, int]]]:
    """Of the gold verbs whose form is no predicate in the gold data, how many get a frame."""
    wanted = [
        (sentence, positions)
        for sentence in sentences
        if sentence.tree
        and (
            positions := [
                k
                for k, (word, tag) in enumerate(
                    zip(sentence.words, sentence.tree.tags, strict=True)
                )
                if tag.startswith("VB") and word.lower() not in seen
            ]
        )
    ]
    docs = nlp.pipe(make_doc(nlp.vocab, [Sentence(sentence.words)]) for sentence, _ in wanted)
    verbs, framed = Counter[str](), Counter[str]()
    for (_, positions), doc in zip(wanted, docs, strict=True):
        (found,) = read_sentences(doc)
        predicates = {frame.predicate for frame in found.frames or ()}
        for position in positions:
            agrees = found.tree is not None and found.tree.tags[position].startswith("VB")
            for group in ["all", *["tagged as verbs by the parser too"] * agrees]:
                verbs[group] += 1
                framed[group] += position in predicates
    return [(group, (framed[group], count)) for group, count in verbs.items()]
