"""AllenNLP's predictor for semantic roles: its methods and its output, from our models."""

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.extensions import get_frames
from ..annotations.segmentation import is_word, mark_one_sentence, marked_sentences
from ..annotations.store import require_tree
from ..annotations.views import DocFrame
from ..errors import InputError, SettingError
from ..pipelines import ADUT, PARSER, load_pipeline, pipes_made_by

JsonDict = dict[str, Any]
Predicates = Sequence[int] | None

_PREDICTOR_NAMES = (None, "semantic_role_labeling", "semantic-role-labeling")
_MODAL_TAG = "MD"


class Predictor:
    """Each input is one sentence. It gets an entry for every verb, auxiliary and modal, or else
    for the `predicates` that the caller names by their position in `words`.
    """

    def __init__(self, nlp: Language | None = None) -> None:
        self.nlp = load_pipeline() if nlp is None else nlp
        labellers = pipes_made_by(self.nlp, ADUT)
        if not labellers or not pipes_made_by(self.nlp, PARSER):
            raise SettingError(f"The predictor needs a pipeline with {PARSER} and {ADUT}.")
        self._labeller_name = labellers[-1]

    @classmethod
    def from_path(
        cls,
        archive_path: str | Path | None = None,
        predictor_name: str | None = None,
        cuda_device: int = -1,
        **allennlp_options: Any,
    ) -> "Predictor":
        """A spaCy pipeline by name or folder. AllenNLP's SRL archives mean the bundled one."""
        if predictor_name not in _PREDICTOR_NAMES:
            raise SettingError(f"{predictor_name!r} is not a predictor of semantic roles.")
        if str(archive_path).lower().endswith((".tar.gz", ".tgz")) or "://" in str(archive_path):
            if "srl" not in Path(str(archive_path)).name.lower():
                raise SettingError(
                    f"{archive_path} is not one of AllenNLP's public role labellers, and archives "
                    "cannot be read. Use Predictor() for the bundled model, or train a pipeline."
                )
            notice = f"{archive_path} is not read: spacy-ssprpn uses its bundled role labeller."
            warnings.warn(notice, stacklevel=2)
            archive_path = None
        return cls(
            load_pipeline(archive_path, f"cuda:{cuda_device}" if cuda_device >= 0 else "cpu")
        )

    def predict(self, sentence: str, predicates: Predicates = None) -> JsonDict:
        return self.predict_json({"sentence": sentence, "predicates": predicates})

    def predict_json(self, inputs: Mapping[str, Any]) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: Iterable[Mapping[str, Any]]) -> list[JsonDict]:
        requests = list(inputs)
        sentences = [self._tokenise(number, request) for number, request in enumerate(requests)]
        return self._predict(sentences, [request.get("predicates") for request in requests])

    def predict_tokenized(
        self, tokenized_sentence: Sequence[str], predicates: Predicates = None
    ) -> JsonDict:
        if isinstance(tokenized_sentence, str):
            raise InputError("predict_tokenized takes a list of words; use predict for a string.")
        return self._predict([list(tokenized_sentence)], [predicates])[0]

    def load_line(self, line: str) -> JsonDict:
        return json.loads(line)

    def dump_line(self, outputs: JsonDict) -> str:
        return json.dumps(outputs) + "\n"

    @staticmethod
    def make_srl_string(words: Sequence[str], tags: Sequence[str]) -> str:
        chunks: list[tuple[str | None, list[str]]] = []
        for word, tag in zip(words, tags, strict=True):
            if not (tag.startswith("I-") and chunks and chunks[-1][0] == tag[2:]):
                chunks.append((None if tag == "O" else tag[2:], []))
            chunks[-1][1].append(word)
        return " ".join(
            f"[{label}: {' '.join(chunk)}]" if label else chunk[0] for label, chunk in chunks
        )

    def _tokenise(self, number: int, request: Mapping[str, Any]) -> list[str]:
        sentence = request.get("sentence") if isinstance(request, Mapping) else None
        if not isinstance(sentence, str):
            raise InputError(f'Input {number} is not of the form {{"sentence": "Dogs bark."}}.')
        return [token.text for token in self.nlp.make_doc(sentence) if is_word(token)]

    def _predict(self, sentences: list[list[str]], named: list[Predicates]) -> list[JsonDict]:
        for words, predicates in zip(sentences, named, strict=True):
            _check_predicates(words, predicates or ())
        # A Doc cannot hold an empty token, but a space is skipped in the same way.
        docs = [
            mark_one_sentence(Doc(self.nlp.vocab, words=[word or " " for word in words]))
            for words in sentences
        ]
        annotated = self.nlp.pipe(docs)
        return [
            {"verbs": self._entries(words, doc, predicates), "words": words}
            for words, doc, predicates in zip(sentences, annotated, named, strict=True)
        ]

    def _entries(self, words: list[str], doc: Doc, named: Predicates) -> list[JsonDict]:
        if len(doc) != len(words):
            raise SettingError("The predictor needs a pipeline that leaves tokens as they are.")
        tags = {
            token.i: tag
            for tokens in marked_sentences(doc[:])
            for token, tag in zip(tokens, require_tree(tokens).tags, strict=True)
        }
        if named is None:
            labelled = [index for index, tag in tags.items() if tag.startswith("VB")]
            listed = sorted([*labelled, *(i for i, tag in tags.items() if tag == _MODAL_TAG)])
        else:
            labelled = listed = sorted(set(named))
        frames = _frames_by_predicate(doc)
        if missing := [index for index in labelled if index not in frames]:
            labeller: Any = self.nlp.get_pipe(self._labeller_name)
            frames |= _frames_by_predicate(labeller.frames_for(doc, missing))
        entries = []
        for index in listed:
            bio = _bio_tags(len(words), index, frames.get(index))
            description = self.make_srl_string(words, bio)
            entries.append({"verb": words[index], "description": description, "tags": bio})
        return entries


SemanticRoleLabelerPredictor = Predictor


def load_predictor(model_id: str, cuda_device: int = -1, **allennlp_options: Any) -> Predictor:
    """In place of `allennlp_models.pretrained.load_predictor`."""
    if "srl" not in model_id.split("-"):
        raise SettingError(f"{model_id!r} is not a model of semantic roles.")
    return Predictor.from_path(cuda_device=cuda_device)


def _check_predicates(words: Sequence[str], predicates: Sequence[int]) -> None:
    for index in predicates:
        if index not in range(len(words)) or not words[index].strip():
            raise InputError(f"Predicate {index!r} is not the position of a word in {words[:20]}.")


def _frames_by_predicate(doc: Doc) -> dict[int, DocFrame]:
    return {frame.predicate.i: frame for frame in get_frames(doc)}


def _bio_tags(length: int, predicate: int, frame: DocFrame | None) -> list[str]:
    tags = ["O"] * length
    tags[predicate] = "B-V"
    for argument in frame.arguments if frame else ():
        span, label = argument.span, argument.label
        tags[span.start : span.end] = [f"B-{label}", *[f"I-{label}"] * (len(span) - 1)]
    return tags
