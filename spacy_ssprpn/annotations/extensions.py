"""The public attributes of Docs and Spans are registered here, and computed when read."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token

from ..errors import AnnotationError, SettingError
from ..structures.trees import Bracket
from .events.reading import readings_of
from .events.views import DocEvent, view_events
from .frames import DocFrame
from .json_form import get_json, set_json
from .participants.referents import get_referent
from .participants.rows import Participant, participants_of
from .phrases.clauses import find_clauses
from .phrases.constituents import locate
from .phrases.heads import head_of_words
from .phrases.pieces import cut_into_pieces
from .phrases.syntax import Syntax
from .sentences import DocSentence, marked_sentences
from .storage.excerpts import trim_excerpts
from .triples.views import DocTriple, view_triples

if TYPE_CHECKING:
    from .printing.nltk_trees import ParseTree

Getters = Mapping[str, Callable[[Any], Any]]
_LONG_SENTENCE = 100  # words


def register_extensions() -> None:
    """Add the attributes to Docs and Spans, as loading a pipeline does. It may be called again."""
    trim_excerpts()
    register_getters(Doc, {"constituents": get_phrases, "trees": get_trees, "frames": get_frames})
    register_getters(Span, {"phrases": get_phrases, "tree": get_tree, "frames": get_frames})
    Doc.set_extension("ssprpn", getter=get_json, setter=set_json, force=True)
    answers: Getters = {
        "events": get_events,
        "triples": get_triples,
        "participants": get_participants,
        "clauses": get_clauses,
        "search": _bind_search,
        "pieces": _bind_pieces,
    }
    of_phrases: Getters = {
        "head": get_head,
        "functions": get_functions,
        "probability": get_probability,
        "confidence": get_confidence,
    }
    _register_where_free(Token, {"referent": get_referent})
    _register_where_free(Doc, answers)
    _register_where_free(Span, {**answers, **of_phrases})


def register_getters(owner: type[Doc] | type[Span] | type[Token], getters: Getters) -> None:
    """Add read-only attributes, and refuse a name that other code has taken."""
    for name, getter in getters.items():
        if not owner.has_extension(name):
            owner.set_extension(name, getter=getter, setter=_refuse_assignment)
        elif getattr(owner.get_extension(name)[2], "__module__", None) != getter.__module__:
            raise SettingError(
                f"{owner.__name__}._.{name} is already registered by other code. Leave that code "
                f'out, or call {owner.__name__}.remove_extension("{name}") first.'
            )


def get_phrases(text: Doc | Span) -> list[Span]:
    """Return the labelled constituents that lie inside `text`, in pre-order."""
    return _spans_inside(text, lambda sentence: sentence.tree.brackets)


def get_clauses(text: Doc | Span) -> list[Span]:
    """Return the clauses that lie inside `text`, outermost first."""
    return _spans_inside(text, lambda sentence: find_clauses(sentence.syntax))


def search(text: Doc | Span, pattern: str) -> list[Span]:
    """Return the nodes inside `text` that match a Tregex pattern, in pre-order."""
    from .patterns.patterns import compile_pattern

    compiled = compile_pattern(pattern)
    return _spans_inside(text, lambda sentence: compiled.matches(sentence.words, sentence.tree))


def get_pieces(text: Doc | Span, max_chars: int) -> list[Span]:
    """Split `text` into Spans of at most `max_chars`, at each sentence's best phrase boundaries."""
    if not max_chars >= 1:
        raise SettingError(f"A piece needs room for at least 1 character, not {max_chars}.")
    span, pieces = text[:], []
    for sentence in _sentences_by_token(span):
        start, end = _words_inside(sentence, span)
        offsets = list(zip(sentence.starts, sentence.ends, strict=True))
        syntax = Syntax(sentence.intended, sentence.tree)
        cut = cut_into_pieces(syntax, offsets, max_chars, (start, end))
        pieces += [sentence.span(*piece) for piece in cut]
    return pieces


def get_frames(text: Doc | Span) -> list[DocFrame]:
    """Return the frames whose predicate lies inside `text`."""
    span = text[:]
    return [
        DocFrame(sentence, frame)
        for sentence in _sentences_by_token(span)
        for frame in sentence.frames
        if span.start <= sentence[frame.predicate].i < span.end
    ]


def get_events(text: Doc | Span) -> list[DocEvent]:
    """Return the events whose predicate lies inside `text`."""
    span = text[:]
    events = [event for reading in readings_of(span) for event in view_events(reading)]
    if isinstance(text, Doc):
        return events
    return [event for event in events if span.start <= event.predicate.i < span.end]


def get_participants(text: Doc | Span) -> list[Participant]:
    """Return the participants of the events whose predicate lies inside `text`."""
    return [participant for event in get_events(text) for participant in participants_of(event)]


def get_triples(text: Doc | Span) -> list[DocTriple]:
    """Return the triples whose words lie inside `text`, apart from a list's introduction."""
    span = text[:]
    if isinstance(text, Doc):
        return [triple for reading in readings_of(span) for triple in view_triples(reading)]
    return [
        each
        for reading in readings_of(span)
        for each in view_triples(reading)
        if all(
            _is_inside(part, span) or part.end_char <= reading.sentence.start_char
            for part in (*each.subject_spans, *each.relation_spans, *each.object_spans)
        )
    ]


def get_head(span: Span) -> Token | None:
    """Return the content head, or None for a span without words or of several sentences."""
    sentences = [(each, _words_inside(each, span)) for each in _long_sentence.sentences(span)]
    with_words = [(each, start, end) for each, (start, end) in sentences if start < end]
    if len(with_words) != 1:
        return None
    sentence, start, end = with_words[0]
    return sentence[head_of_words(sentence.syntax, start, end)]


def get_functions(span: Span) -> tuple[str, ...]:
    """Return a phrase's function tags, such as ("SBJ",), and none for any other span."""
    found = locate(span)
    return () if found is None else found.functions(span.label_)


def get_probability(span: Span) -> float | None:
    """Return the parser's probability for a phrase, or None for other spans and gold trees."""
    found = locate(span)
    return None if found is None else found.probability(span.label_)


def get_confidence(span: Span) -> float | None:
    """Return the mean probability of the phrases in `span._.tree`."""
    found = locate(span)
    probabilities = found and found.subtree().probabilities
    return sum(probabilities) / len(probabilities) if probabilities else None


def get_trees(doc: Doc) -> list["ParseTree"]:
    """Return the NLTK tree of each sentence."""
    from .printing.nltk_trees import to_nltk

    return [to_nltk(each.words, each.tree) for each in _sentences_by_token(doc[:])]


def get_tree(span: Span) -> "ParseTree | None":
    """Return the tree of a sentence, a constituent or a word, or None for any other span."""
    from .printing.nltk_trees import to_nltk

    found = locate(span)
    return None if found is None else to_nltk(found.words(), found.subtree())


def _register_where_free(owner: type[Doc] | type[Span] | type[Token], getters: Getters) -> None:
    """Add attributes with everyday names, but leave any that a program has defined itself."""
    for name, getter in getters.items():
        try:
            register_getters(owner, {name: getter})
        except SettingError:
            notice = f"{owner.__name__}._.{name} belongs to other code, so spacy-ssprpn leaves it."
            warnings.warn(notice, stacklevel=1)


class _LongSentence:
    """Caches the last very long sentence, so that it is not read again for each phrase."""

    def __init__(self) -> None:
        self._last: tuple[DocSentence, tuple[Any, ...]] | None = None

    def sentences(self, span: Span) -> list[DocSentence]:
        """Return the sentences that share a token with `span`."""
        sentence, state = self._last or (None, ())
        if sentence and sentence.doc is span.doc and len(span.doc) == state[0]:
            first, last = sentence[0].i, sentence[-1].i
            if first <= span.start and span.end <= last + 1 and state == self._state(sentence):
                return [sentence]
        found = marked_sentences(span)
        is_long = len(found) == 1 and len(found[0]) > _LONG_SENTENCE
        self._last = (found[0], self._state(found[0])) if is_long else None
        return found

    @staticmethod
    def _state(sentence: DocSentence) -> tuple[Any, ...]:
        return len(sentence.doc), sentence[-1].idx, sentence.record.stamp()


_long_sentence = _LongSentence()


def _sentences_by_token(span: Span) -> Iterable[DocSentence]:
    """Return the sentences as a Doc shows them, where a merged token is one word."""
    return (sentence.by_token() for sentence in marked_sentences(span))


def _spans_inside(text: Doc | Span, find: Callable[[DocSentence], Iterable[Bracket]]) -> list[Span]:
    span = text[:]
    found = (each.span(*bracket) for each in _sentences_by_token(span) for bracket in find(each))
    return [phrase for phrase in found if _is_inside(phrase, span)]


def _is_inside(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _words_inside(sentence: DocSentence, span: Span) -> tuple[int, int]:
    words = sentence.words_in(span.start, span.end)
    return words.start, words.stop


# Getters, since spaCy lets assignment overwrite a method. They have names so that
# `nlp.pipe(n_process=2)` can send them to processes that are spawned.
def _bind_search(text: Doc | Span) -> Callable[[str], list[Span]]:
    return partial(search, text)


def _bind_pieces(text: Doc | Span) -> Callable[[int], list[Span]]:
    return partial(get_pieces, text)


def _refuse_assignment(owner: object, value: object) -> None:
    raise AnnotationError("Trees and frames are read-only: the components write them.")
