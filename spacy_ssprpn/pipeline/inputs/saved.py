"""Rebuilds analysed Docs from the JSON records of `annotate`, with any corrections in them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ...annotations.participants.referents import Place, write_referents
from ...annotations.plain_data import write_analyses, write_spelling
from ...annotations.readers.records import Record, RecordSentence, record_sentences
from ...annotations.sentences import DocSentence, marked_sentences
from ...annotations.storage.layers import LANGUAGE, PLAIN_TEXT
from ...errors import InputError
from ...structures.words import Words

_LAYERS = {"tree", "constituents", "frames"}


def is_saved_record(record: Record) -> bool:
    """Tell whether `annotate` wrote a record. A user's own may have "sentences" too."""
    sentences = record.get("sentences")
    if not isinstance(sentences, list) or not all(isinstance(each, dict) for each in sentences):
        return False
    is_whole = "version" in record and all("tokens" in each for each in sentences)
    return is_whole or any("tokens" in each and _LAYERS & each.keys() for each in sentences)


def saved_doc(file: str, line: int, record: Record) -> Doc:
    """Return the Doc that a record describes. `file` and `line` say where it is, for errors."""
    pairs = zip(record_sentences(file, line, record), record["sentences"], strict=True)
    sentences = sorted((pair for pair in pairs if pair[0].offsets), key=lambda p: p[0].offsets[0])
    if any(one.offsets[-1][1] > two.offsets[0][0] for (one, _), (two, _) in pairwise(sentences)):
        raise InputError.at(file, line, "two sentences overlap; give each token to one of them")
    doc = _tokenised(record["text"], [read for read, _ in sentences])
    marked = marked_sentences(doc[:])
    for sentence, (read, written) in zip(marked, sentences, strict=False):
        _restore(sentence, read, written)
    try:
        _restore_referents(marked, [written["tokens"] for _, written in sentences])
    except (KeyError, TypeError):
        problem = 'a "referent" needs the "start" and "end" of tokens in one sentence'
        raise InputError.at(file, line, problem) from None
    if (entities := record.get("entities")) is not None:
        try:
            spans = [
                doc.char_span(e["start"], e["end"], e["label"], alignment_mode="expand")
                for e in entities
            ]
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError.at(file, line, 'an entity needs "start", "end" and "label"') from None
        doc.set_ents(filter_spans(filter(None, spans)), default="outside")
    return doc


def _tokenised(text: str, sentences: Sequence[RecordSentence]) -> Doc:
    """Make a token of each word, and of any markup or extra white space between two words."""
    edges = sorted({0, len(text)}.union(*(offsets for s in sentences for offsets in s.offsets)))
    firsts = {0, *(sentence.offsets[0][0] for sentence in sentences[1:])}
    words: list[str] = []
    spaces: list[bool] = []
    starts: list[Any] = []
    for start, end in pairwise(edges):
        if words and text[start] == " ":
            spaces[-1], start = True, start + 1
        if start < end:
            words.append(text[start:end])
            spaces.append(False)
            starts.append(start in firsts)
    doc = Doc(Vocab(), words=words, spaces=spaces, sent_starts=starts)
    if not sentences and text.strip():
        marked_sentences(doc[:])[0].set_words(Words((), (), ()))
    return doc


def _restore_referents(sentences: Sequence[DocSentence], tokens: list[list[Record]]) -> None:
    """Store the referents of each sentence's tokens. Offsets that fit no words are a KeyError."""
    starts = {start: (each, at) for each in sentences for at, start in enumerate(each.starts)}

    def place(referent: Record) -> Place:
        other, first = starts[referent["start"]]
        ends = {end: at + 1 for at, end in enumerate(other.ends) if at >= first}
        return other, first, ends[referent["end"]]

    for sentence, own in zip(sentences, tokens, strict=False):
        if links := [(at, place(t["referent"])) for at, t in enumerate(own) if t.get("referent")]:
            write_referents(sentence, links)


def _restore(sentence: DocSentence, read: RecordSentence, written: Record) -> None:
    """Store on `sentence` the words, analyses and respellings of its saved JSON record."""
    starts, ends = zip(*read.offsets, strict=True)
    sentence.set_words(Words(read.sentence.words, starts, ends))
    plain_text = written.get("plain_text")
    # The saved plain text is out of date if a user has corrected the words.
    if isinstance(plain_text, str) and -1 not in Words.found_in(plain_text, sentence.words).starts:
        sentence.write(PLAIN_TEXT, plain_text)
    write_analyses(sentence, read.sentence)
    if (language := written.get("language")) and language != "en":
        sentence.write(LANGUAGE, str(language))
    if any("intended" in token for token in written["tokens"]):
        pairs = zip(written["tokens"], sentence.intended, strict=True)
        write_spelling(sentence, [str(token.get("intended", word)) for token, word in pairs])
