"""Stores and reads the noun phrase that a pronoun stands for."""

from collections.abc import Iterable

from spacy.tokens import Span, Token

from ..events.quotations import marks_in
from ..events.reading import Reading
from ..sentences import DocSentence, marked_sentences
from ..storage.layers import REFERENTS
from ..triples.parts import phrase_at, short_subject

# A noun phrase, as its sentence and the words there from a start up to an end.
Place = tuple[DocSentence, int, int]

_FIRST_PERSON = frozenset("i me my mine myself we us our ours ourselves".split())
# Enough of a checksum to notice another sentence, and too little to confirm a guess at its text.
_CHECKED = 3


def write_referents(sentence: DocSentence, links: Iterable[tuple[int, Place]]) -> None:
    """Store where each pronoun's referent is. Its text is not stored, so no excerpt can leak it."""
    rows = [
        (at, other.start_char - sentence.start_char, other.record.checksum[:_CHECKED], start, end)
        for at, (other, start, end) in links
    ]
    sentence.write(REFERENTS, tuple(rows))


def get_referent(token: Token) -> Span | None:
    """Return the noun phrase that a pronoun stands for, or None if that is not known."""
    return as_span(find_referent(token))


def as_span(place: Place | None) -> Span | None:
    """Return a referent's Span, or None if a merged token adds words to it, as in "Ann's dog"."""
    if place is None:
        return None
    sentence, start, end = place
    span = sentence.span(start, end)
    return span if sentence.words_in(span.start, span.end) == range(start, end) else None


def find_referent(token: Token) -> Place | None:
    """Return the place of a token's referent, if it has one."""
    for sentence in marked_sentences(token.doc[token.i : token.i + 1]):
        words = sentence.words_in(token.i, token.i + 1)
        return referent_of(sentence, words.start, words.stop)
    return None


def referent_of(sentence: DocSentence, start: int, end: int) -> Place | None:
    """Return the referent of these words, if they are one pronoun and it has been resolved."""
    if end - start != 1:
        return None
    for at, distance, checksum, first, last in sentence.read(REFERENTS) or ():
        if at == start:
            other = _sentence_at(sentence, sentence.start_char + distance)
            if other and other.is_stored and other.record.checksum.startswith(checksum):
                return other, first, last
    return _speaker(sentence, start) if sentence.words[start].lower() in _FIRST_PERSON else None


def resolved_text(sentence: DocSentence, start: int, end: int) -> str:
    """Return the text of some words, with a lone or leading possessive pronoun resolved."""
    tree = sentence.stored_tree
    is_possessive = tree and tree.tags[start] == "PRP$" and end > start + 1
    if not (place := referent_of(sentence, start, start + 1 if is_possessive else end)):
        return sentence.text(start, end)
    name = place[0].text(*place[1:])
    if not is_possessive:
        return name
    is_plural = sentence.words[start].lower() in ("their", "our")
    mark = "'" if is_plural and name.endswith("s") else "'s"
    return f"{name}{mark} {sentence.text(start + 1, end)}"


def _sentence_at(sentence: DocSentence, offset: int) -> DocSentence | None:
    """Return the sentence of the same Doc that holds this character, if any does."""
    if sentence.start_char <= offset < sentence.end_char:
        return sentence
    span = offset >= 0 and sentence.doc.char_span(offset, offset + 1, alignment_mode="expand")
    return next(iter(marked_sentences(span)), None) if span else None


def _speaker(sentence: DocSentence, at: int) -> Place | None:
    """Return who says the "I" or "we" at this position, if it is quoted and the text tells."""
    tree = sentence.stored_tree
    if not tree or sentence.stored_frames is None or sentence.obstacle_to_rules():
        return None
    reading, following = Reading(sentence), "".join(sentence.words[at + 1 : at + 2])
    if not tree.tags[at].startswith("PRP") or not reading.is_quoted(reading.offset + at):
        return None
    # Neither a title nor a quotation within the quotation has the speaker's own "I".
    marks = [mark for mark in marks_in(reading.sentence) if mark.at < at][-1:]
    is_nested = any(mark.opens and reading.is_quoted(reading.offset + mark.at) for mark in marks)
    is_title = following.istitle() and tree.tags[at + 1] != "NNP"
    if is_nested or is_title or not (speaker := reading.speaker()):
        return None
    owner, start, end = speaker[0].place(*speaker[1])
    if owner.sentence.tree.tags[start:end] == ("PRP",):
        is_narrator = owner.sentence.words[start].lower() in _FIRST_PERSON
        return None if is_narrator else referent_of(owner.sentence, start, end)
    syntax = owner.sentence.syntax
    return owner.sentence, *short_subject(syntax, phrase_at(syntax, (start, end)))
