"""Trees from a bracket file, as written by any other parser."""

from collections.abc import Sequence
from typing import ClassVar

from pydantic import FilePath
from spacy import registry

from ...annotations.readers.brackets import read_trees
from ...errors import InputError
from ...files import file_digest
from ...pipeline.encoders.base import plain_form
from ...structures.trees import Extent
from ..lines import Line
from ..sections import Section
from .base import Parse, Teacher, TeacherContext


class FileTeacher(Section, Teacher):
    """The file has the text's sentences in order. Other trees between them are passed over."""

    parses_new_text: ClassVar[bool] = False
    path: FilePath

    def source_digest(self) -> str:
        return file_digest(self.path)

    def train(self, context: TeacherContext) -> Parse:
        trees = read_trees(self.path)

        def find(line: Line) -> list[Extent]:
            wanted = _spelling(line)
            for sentence in trees:
                found = Line.of(sentence.words)
                if sentence.tree and _spelling(found) == wanted:
                    return found.over_words(sentence.tree.chains())
            raise InputError(
                f"{self.path}: no tree, after those already used, for {' '.join(line.tokens)!r}. "
                f"Parse the sentences of {context.text.path}, in order and with their tokens."
            )

        def parse(lines: Sequence[Line]) -> list[list[Extent]]:
            return [find(line) for line in lines]

        return parse


def _spelling(line: Line) -> list[str]:
    return [plain_form(word).lower() for word in line.words]


registry.misc.register("spacy_ssprpn.FileTeacher.v1", func=FileTeacher)
