"""An encoder is a network that gives each word of a sentence a vector."""

# Defining an encoder makes its kind known to whatever loads a model.
from . import convolution, recurrent, transformer  # noqa: F401
