"""The constituency parser: `scores` from an encoder's states, their `loss`, and `decode`."""

from .decode import DECODERS, check_decoder_name
from .model import Parser

__all__ = ["DECODERS", "Parser", "check_decoder_name"]
