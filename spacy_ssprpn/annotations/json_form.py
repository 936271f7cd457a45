"""Converts a Doc's analyses to and from `doc._.ssprpn`, which `Doc.to_json` can carry."""

from typing import Any

from spacy.tokens import Doc

from ..errors import AnnotationError
from ..structures.frames import Argument, Frame
from ..structures.sentences import Sentence
from ..structures.trees import Bracket, Tree
from ..structures.words import Words
from .plain_data import as_data, write_analyses
from .sentences import DocSentence, TokenTable
from .storage.layers import FRAMES, TREE, WORDS

FORMAT_VERSION = 2

Data = dict[str, Any]


def get_json(doc: Doc) -> Data:
    sentences = TokenTable.of(doc).sentences()
    data = list(map(_sentence_data, sentences, as_data(sentences)))
    return {"version": FORMAT_VERSION, "sentences": data}


def set_json(doc: Doc, data: Data) -> None:
    try:
        version = data["version"]
        if version > FORMAT_VERSION:
            raise AnnotationError(f"These analyses are in format {version}. Upgrade spacy-ssprpn.")
        analyses = list(map(_sentence, data["sentences"]))
    except (KeyError, TypeError) as error:
        raise AnnotationError(f"This is no value of doc._.ssprpn ({error!r}).") from error
    sentences = TokenTable.of(doc).sentences()
    tokens = [tuple(each.get("tokens", each["words"])) for each in data["sentences"]]
    if tokens != [sentence.tokens.texts for sentence in sentences]:
        raise AnnotationError("These analyses are for other words or sentences than this Doc's.")
    for sentence, analysis, each in zip(sentences, analyses, data["sentences"], strict=True):
        words = sentence.tokens
        if "tokens" in each:
            words = Words(analysis.words, each["starts"], each["ends"]).shifted(0)
        sentence.set_words(words)
        write_analyses(sentence, analysis)
        for layer, rows in each.get("layers", {}).items():
            sentence.record.write(layer, rows)


def _sentence_data(source: DocSentence, sentence: Sentence) -> Data:
    data: Data = {"words": list(sentence.words)}
    if (source.words, source.starts, source.ends) != source.tokens:
        places = {"tokens": source.tokens.texts, "starts": source.starts, "ends": source.ends}
        data |= {name: list(values) for name, values in places.items()}
    if (tree := sentence.tree) is not None:
        data["tags"] = list(tree.tags)
        data["brackets"] = [bracket._asdict() for bracket in tree.brackets]
        if tree.functions is not None:
            data["functions"] = [list(tags) for tags in tree.functions]
        if tree.probabilities is not None:
            data["probabilities"] = list(tree.probabilities)
    if sentence.frames is not None:
        data["all_predicates"] = sentence.all_predicates
        data["frames"] = list(map(_frame_data, sentence.frames))
    if others := sorted(source.record.layers() - {WORDS.name, TREE.name, FRAMES.name}):
        data["layers"] = {layer: source.record.read(layer) for layer in others}
    return data


def _frame_data(frame: Frame) -> Data:
    data = {
        "predicate": frame.predicate,
        "roleset": frame.roleset,
        "particles": list(frame.particles),
        "arguments": [argument._asdict() for argument in frame.arguments],
    }
    if frame.factuality is not None:
        data["factuality"] = frame.factuality
    if frame.names:
        data["names"] = dict(frame.names)
    return data


def _sentence(data: Data) -> Sentence:
    tree = frames = None
    if "tags" in data:
        tree = Tree(
            tuple(data["tags"]),
            tuple(Bracket(**bracket) for bracket in data["brackets"]),
            tuple(map(tuple, data["functions"])) if "functions" in data else None,
            tuple(data["probabilities"]) if "probabilities" in data else None,
        )
    if "frames" in data:
        frames = tuple(
            Frame(
                each["predicate"],
                each["roleset"],
                tuple(Argument(**argument) for argument in each["arguments"]),
                tuple(each["particles"]),
                each.get("factuality"),
                tuple(each.get("names", {}).items()),
            )
            for each in data["frames"]
        )
    return Sentence(tuple(data["words"]), tree, frames, data.get("all_predicates", True))
