"""Offers AllenNLP's predictors for roles and open information extraction, on our models."""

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
