"""The public attributes of Docs and Spans. Each is built afresh from the store when it is read."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token

from ..errors import AnnotationError, SettingError
from .json_form import get_json, set_json
from .segmentation import marked_sentences
from .store import require_frames, require_tree
from .views import DocFrame, span_of, view_frame

if TYPE_CHECKING:
    from .nltk_trees import ParseTree

Getters = Mapping[str, Callable[[Any], Any]]


def register_extensions() -> None:
    """Needed only for Docs loaded without a pipeline. Calling it again does nothing."""
    register_getters(Doc, {"constituents": get_phrases, "trees": get_trees, "frames": get_frames})
    register_getters(Span, {"phrases": get_phrases, "tree": get_tree, "frames": get_frames})
    Doc.set_extension("ssprpn", getter=get_json, setter=set_json, force=True)


def register_getters(owner: type[Doc] | type[Span] | type[Token], getters: Getters) -> None:
    for name, getter in getters.items():
        if not owner.has_extension(name):
            owner.set_extension(name, getter=getter, setter=_refuse_assignment)
        elif getattr(owner.get_extension(name)[2], "__module__", None) != getter.__module__:
            raise SettingError(
                f"{owner.__name__}._.{name} is already registered by other code. Leave that code "
                f'out, or call {owner.__name__}.remove_extension("{name}") first.'
            )


def get_phrases(text: Doc | Span) -> list[Span]:
    """The labelled constituents that lie inside `text`, in pre-order."""
    span = text[:]
    phrases = (
        span_of(tokens, *bracket)
        for tokens in marked_sentences(span)
        for bracket in require_tree(tokens).brackets
    )
    return [phrase for phrase in phrases if span.start <= phrase.start and phrase.end <= span.end]


def get_frames(text: Doc | Span) -> list[DocFrame]:
    """The frames whose predicate lies inside `text`."""
    span = text[:]
    return [
        view_frame(tokens, frame)
        for tokens in marked_sentences(span)
        for frame in require_frames(tokens)
        if span.start <= tokens[frame.predicate].i < span.end
    ]


def get_trees(doc: Doc) -> list["ParseTree"]:
    from .nltk_trees import to_nltk

    return [
        to_nltk([token.text for token in tokens], require_tree(tokens))
        for tokens in marked_sentences(doc[:])
    ]


def get_tree(span: Span) -> "ParseTree | None":
    """The tree of a sentence, a constituent or a word. None for any other span."""
    from .constituents import locate
    from .nltk_trees import to_nltk

    found = locate(span)
    return None if found is None else to_nltk(found.words(), found.subtree())


def _refuse_assignment(owner: object, value: object) -> None:
    raise AnnotationError("Trees and frames are read-only: the components write them.")
