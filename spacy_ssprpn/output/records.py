"""Turns a Doc's analyses into JSON data. `start` and `end` count the characters of its text."""

from typing import Any

from spacy.tokens import Doc

from ..annotations.events.reading import Reading, readings_of
from ..annotations.events.views import view_events
from ..annotations.events.words import role_name
from ..annotations.frames import located
from ..annotations.participants.referents import referent_of
from ..annotations.phrases.heads import head_of_words
from ..annotations.plain_data import as_data
from ..annotations.printing.brackets import bracket_string
from ..annotations.readers.records import FORMAT_VERSION
from ..annotations.storage.layers import LANGUAGE, PLAIN_TEXT, REFERENTS
from ..structures.frames import Frame
from ..structures.sentences import Sentence
from ..structures.words import normalised

Record = dict[str, Any]


def to_record(doc: Doc) -> Record:
    """Return the text, sentences and entities of a Doc."""
    text = doc.text
    readings = readings_of(doc[:])
    marked = [reading.sentence for reading in readings]
    pairs = zip(readings, as_data(marked), strict=True)
    sentences = [_sentence_record(text, reading, sentence) for reading, sentence in pairs]
    record = {"version": FORMAT_VERSION, "text": text, "sentences": sentences}
    edges = [
        edge
        for each in marked
        for pair in zip(each.starts, each.ends, strict=True)
        for edge in pair
    ]
    gaps = zip([0, *edges[1::2]], [*edges[::2], len(text)], strict=True)
    if markup := [{"start": start, "end": end} for start, end in gaps if text[start:end].strip()]:
        record["markup"] = markup
    if doc.has_annotation("ENT_IOB"):
        record["entities"] = [{"label": entity.label_, **located(entity)} for entity in doc.ents]
    return record


def _sentence_record(text: str, reading: Reading, sentence: Sentence) -> Record:
    tokens = reading.sentence

    def place(start: int, end: int) -> Record:
        return {"start": tokens.starts[start], "end": tokens.ends[end - 1]}

    def quote(start: int, end: int) -> Record:
        offsets = place(start, end)
        return {"text": text[offsets["start"] : offsets["end"]], **offsets}

    has_rules = sentence.tree is not None and not tokens.obstacle_to_rules()

    def head(start: int, end: int) -> Record:
        if not has_rules:
            return {}
        at = head_of_words(tokens.syntax, start, end)
        return {"head": quote(at, at + 1)}

    def frame_record(frame: Frame) -> Record:
        return {
            "predicate": quote(frame.predicate, frame.predicate + 1),
            "roleset": frame.roleset,
            "particles": [quote(index, index + 1) for index in frame.particles],
            "arguments": [
                {"label": label, **quote(start, end), "score": round(score, 4)}
                | {"name": role_name(frame.roleset, label, frame.names), **head(start, end)}
                for start, end, label, score in frame.arguments
            ],
            **({} if frame.factuality is None else {"factuality": frame.factuality}),
            **({"names": dict(frame.names)} if frame.names else {}),
        }

    words = [quote(index, index + 1) for index in range(len(tokens))]
    spellings = zip(words, tokens.words, normalised(tokens.words), tokens.intended, strict=True)
    for token, text_of_word, plain, intended in spellings:
        if text_of_word != token["text"]:
            token["word"] = text_of_word
        if intended != plain:
            token["intended"] = intended
    for at, *_ in tokens.read(REFERENTS) or ():
        if referent := referent_of(tokens, at, at + 1):
            words[at]["referent"] = referent[0].locate(*referent[1:])
    record = {**place(0, len(tokens)), "tokens": words}
    if (plain_text := tokens.read(PLAIN_TEXT)) is not None:
        record["plain_text"] = plain_text
    if language := tokens.read(LANGUAGE):
        record["language"] = language
    if sentence.tree is not None:
        for word, tag in zip(words, sentence.tree.tags, strict=True):
            word["tag"] = tag
        record["tree"] = bracket_string(sentence.words, sentence.tree)
        record["constituents"] = [
            {"label": label, **place(start, end), **head(start, end)}
            for start, end, label in sentence.tree.brackets
        ]
        for index, constituent in enumerate(record["constituents"]):
            if sentence.tree.functions is not None:
                constituent["functions"] = list(sentence.tree.functions[index])
            if sentence.tree.probabilities is not None:
                constituent["probability"] = round(sentence.tree.probabilities[index], 4)
    if sentence.frames is not None:
        record["frames"] = [frame_record(frame) for frame in sentence.frames]
        if has_rules:
            record["events"] = [event.to_dict() for event in view_events(reading)]
    return record
