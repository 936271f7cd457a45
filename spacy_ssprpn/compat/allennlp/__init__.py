"""AllenNLP's predictors for semantic roles and open information extraction, from our models."""

from . import pretrained
from .archives import Archive, load_archive
from .predictors import OpenIePredictor, Predictor, SemanticRoleLabelerPredictor
from .pretrained import load_predictor

__all__ = [
    "Archive",
    "OpenIePredictor",
    "Predictor",
    "SemanticRoleLabelerPredictor",
    "load_archive",
    "load_predictor",
    "pretrained",
]
