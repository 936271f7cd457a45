"""Stands in for `allennlp_models.pretrained`."""

from typing import Any

from ...errors import SettingError
from .predictors import Predictor

_MODEL_IDS = ("structured-prediction-srl", "structured-prediction-srl-bert")


def load_predictor(model_id: str, cuda_device: int = -1, **allennlp_options: Any) -> Predictor:
    if model_id not in _MODEL_IDS:
        raise SettingError(
            f"{model_id!r} is not a model of semantic roles. Use {' or '.join(_MODEL_IDS)}."
        )
    return Predictor.from_path(cuda_device=cuda_device)
