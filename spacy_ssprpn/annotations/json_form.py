"""`doc._.ssprpn`: all of a Doc's analyses as JSON data, for `Doc.to_json` and `from_json`."""

from typing import Any

from spacy.tokens import Doc

from ..errors import AnnotationError
from ..structures.frames import Argument, Frame
from ..structures.sentences import Sentence
from ..structures.trees import Bracket, Tree
from .segmentation import marked_sentences
from .store import read_sentences, write_frames, write_tree

FORMAT_VERSION = 1

Data = dict[str, Any]


def get_json(doc: Doc) -> Data:
    sentences = [_sentence_data(sentence) for sentence in read_sentences(doc)]
    return {"version": FORMAT_VERSION, "sentences": sentences}


def set_json(doc: Doc, data: Data) -> None:
    try:
        version = data["version"]
        sentences = [_sentence(each) for each in data["sentences"] if version == FORMAT_VERSION]
    except (KeyError, TypeError) as error:
        raise AnnotationError(f"This is no value of doc._.ssprpn ({error!r}).") from error
    if version != FORMAT_VERSION:
        raise AnnotationError(f"These analyses are in format {version}. Upgrade spacy-ssprpn.")
    marked = marked_sentences(doc[:])
    if [tuple(token.text for token in each) for each in marked] != [s.words for s in sentences]:
        raise AnnotationError("These analyses are for other words or sentences than this Doc's.")
    for tokens, sentence in zip(marked, sentences, strict=True):
        if sentence.tree is not None:
            write_tree(tokens, sentence.tree)
        if sentence.frames is not None:
            write_frames(tokens, sentence.frames, sentence.all_predicates)


def _sentence_data(sentence: Sentence) -> Data:
    data: Data = {"words": list(sentence.words)}
    if (tree := sentence.tree) is not None:
        data["tags"] = list(tree.tags)
        data["brackets"] = [bracket._asdict() for bracket in tree.brackets]
        if tree.functions is not None:
            data["functions"] = [list(tags) for tags in tree.functions]
        if tree.probabilities is not None:
            data["probabilities"] = [float(value) for value in tree.probabilities]
    if sentence.frames is not None:
        data["all_predicates"] = sentence.all_predicates
        data["frames"] = [
            {
                "predicate": frame.predicate,
                "roleset": frame.roleset,
                "particles": list(frame.particles),
                "arguments": [argument._asdict() for argument in frame.arguments],
            }
            for frame in sentence.frames
        ]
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
            )
            for each in data["frames"]
        )
    return Sentence(tuple(data["words"]), tree, frames, data.get("all_predicates", True))
