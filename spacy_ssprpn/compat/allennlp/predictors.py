"""Offers the methods and the output of AllenNLP's predictors."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.extensions import get_events, get_frames
from ...annotations.frames import DocFrame, JsonDict
from ...annotations.sentences import DocSentence, marked_sentences
from ...errors import InputError, SettingError
from ...pipeline.loading import ADUT, PARSER, load_pipeline, pipes_made_by
from ...pipeline.sentences.finding import mark_one_sentence, tokenise_sentence
from .archives import Archive, load_archive

Predicates = Sequence[int] | None

_MODAL_TAG = "MD"


class Predictor:
    """Labels the semantic roles of single sentences, in AllenNLP's format.

    A sentence gets an entry for every verb, auxiliary and modal, or else for the `predicates` that
    the caller names by their position in `words`.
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
        kind = cls._named(predictor_name)
        return kind(load_archive(archive_path, cuda_device).model)

    @classmethod
    def from_archive(
        cls, archive: Archive, predictor_name: str | None = None, **allennlp_options: Any
    ) -> "Predictor":
        return cls._named(predictor_name)(archive.model)

    @classmethod
    def _named(cls, name: str | None) -> type["Predictor"]:
        kinds = {
            "semantic_role_labeling": Predictor,
            "open_information_extraction": OpenIePredictor,
        }
        kind = cls if name is None else kinds.get(name.replace("-", "_"))
        if kind is None:
            raise SettingError(
                f"{name!r} is not a predictor of semantic roles. Use {' or '.join(kinds)}."
            )
        return kind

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
        return tokenise_sentence(self.nlp, sentence)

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
            for tokens in map(DocSentence.by_token, marked_sentences(doc[:]))
            for token, tag in zip(tokens, tokens.tree.tags, strict=True)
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


class OpenIePredictor(Predictor):
    """Extracts AllenNLP's OpenIE entries: one for each content verb, with any adjacent particle."""

    def _entries(self, words: list[str], doc: Doc, named: Predicates) -> list[JsonDict]:
        events = {event.predicate.i: event for event in get_events(doc)}
        entries = []
        for entry in super()._entries(words, doc, named):
            tags = entry["tags"]
            start = end = tags.index("B-V")
            if start not in events and named is None:
                continue
            particles = [token.i for token in events[start].particles] if start in events else []
            while (end := end + 1) in particles:
                tags[end] = "I-V"
            description = self.make_srl_string(words, tags)
            entries.append(
                {**entry, "verb": " ".join(words[start:end]), "description": description}
            )
        return entries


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
