"""Chooses the weights for a pipeline's language, and tells when the two do not go together."""

import warnings
from collections.abc import Iterable, Sequence

from ..annotations.sentences import DocSentence
from .models.bundled import MULTILINGUAL, is_bundled, language_of_model

# Unless their weights are multilingual, pipelines of these languages get the English parts.
ENGLISH = ("en", "xx")
_FOREIGN_TAG = "FW"
# Less than this many bytes of foreign words may be a name or a greeting.
_LEAST_FOREIGN = 12


def weights_for(weights: str | None, lang: str) -> str | None:
    """Return the weights that were asked for, or else the default ones for the language."""
    return MULTILINGUAL if weights is None and lang not in ENGLISH else weights


def language_of(weights: str | None, lang: str) -> str:
    """Return the language of a component's results. The English rules run only on "en"."""
    return (language_of_model(weights) or "en") if lang in ENGLISH else lang


def language_problem(weights: str | None, lang: str) -> str | None:
    """Say why these weights cannot serve a pipeline of this language, if they cannot."""
    if lang in ENGLISH or not is_bundled(weights) or language_of_model(weights) == "xx":
        return None
    return (
        f"The bundled model {weights!r} is English, and this pipeline is {lang!r}. Name no model, "
        "to get the multilingual one."
    )


class ForeignNotice:
    """Warns, once for a pipeline, that the English model has taken most of a Doc as foreign."""

    def __init__(self) -> None:
        self._is_given = False

    def check(self, sentences: Iterable[DocSentence], tags: Sequence[Sequence[str]]) -> None:
        """Look at the tags of a batch of sentences, in which English text seldom has an FW."""
        if self._is_given or not any(_FOREIGN_TAG in each for each in tags):
            return
        sizes: dict[int, list[int]] = {}  # for each Doc, the bytes of its other and foreign words
        for sentence, own in zip(sentences, tags, strict=True):
            counts = sizes.setdefault(id(sentence.doc), [0, 0])
            for word, tag in zip(sentence.words, own, strict=False):
                counts[tag == _FOREIGN_TAG] += len(word.encode(errors="replace"))
        if any(foreign >= max(other, _LEAST_FOREIGN) for other, foreign in sizes.values()):
            self._is_given = True
            warnings.warn(
                "Some of this text does not look like English, so the English model gives it flat "
                "trees and no roles. Name its language, as in --lang de or "
                'spacy_ssprpn.load(lang="de").',
                stacklevel=1,
            )
