"""Takes trees from the multilingual parser, which transfers what English gold trees taught it."""

from functools import partial

from spacy import registry

from ...files import file_digest
from ...pipeline.components.weights import Weights
from ...pipeline.models.bundled import MULTILINGUAL, find_model
from ...pipeline.parser.model import Parser
from ..sections import Section
from .base import Parse, Teacher, TeacherContext, parse_by_parser

TRANSFER_KIND = "spacy_ssprpn.TransferTeacher.v1"


class TransferTeacher(Section, Teacher):
    """Parses the text with trained `weights`, and learns nothing from it."""

    weights: str = MULTILINGUAL

    def source_digest(self) -> str:
        # This file holds the checksums of the others.
        return file_digest(find_model(self.weights, "parser") / "parser.json")

    def train(self, context: TeacherContext) -> Parse:
        return partial(parse_by_parser, Weights(Parser, self.weights).get().to(context.device))


registry.misc.register(TRANSFER_KIND, func=TransferTeacher)
