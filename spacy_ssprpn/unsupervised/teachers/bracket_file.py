"""Takes trees from a bracket file, as written by any other parser."""

from pydantic import FilePath
from spacy import registry

from ...annotations.readers.brackets import read_trees
from ...errors import InputError
from ...files import file_digest
from ...pipeline.encoders.base import plain_form
from ...structures.trees import Extent
from ..sections import Section
from ..text.lines import Line
from .base import Parse, Teacher, TeacherContext


class FileTeacher(Section, Teacher):
    """Reads the text's sentences in order from a file, and passes over other trees between them."""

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

        return lambda lines: list(map(find, lines))


def _spelling(line: Line) -> list[str]:
    return [plain_form(word).lower() for word in line.words]


registry.misc.register("spacy_ssprpn.FileTeacher.v1", func=FileTeacher)
