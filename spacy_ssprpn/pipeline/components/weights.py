"""A component's model: read on first use, and put on its device only once there is work."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import torch

from ...errors import ModelError, SettingError
from ..models.base import Model
from ..models.bundled import ENGLISH
from ..models.storage import Files, Folder
from .devices import cuda_lost_in_fork, working_device
from .sharing import Sharing

M = TypeVar("M", bound=Model)

_loading = threading.RLock()


class Weights(Generic[M]):
    """Adding or loading a component never starts CUDA, so that workers can still be forked."""

    def __init__(self, model_class: type[M], locate: Callable[[], Path]) -> None:
        self.model_class, self._locate = model_class, locate
        self.device, self.sharing = "cpu", Sharing()
        self.value: M | None = None
        self._placed: M | None = None
        self._files_for_forks: Files | None = None

    def get(self) -> M:
        """The model, wherever it is."""
        if self.value is None:
            with _loading:
                if self.value is None:
                    self.restore(Folder(self._locate()))
        assert self.value is not None
        return self.value

    def restore(self, files: Files) -> None:
        self.value = self.model_class.from_files(files, pool=self.sharing.encoders)

    def ready(self) -> M:
        """The model on its device."""
        if self._files_for_forks is not None and cuda_lost_in_fork():
            self._leave_gpu(self._files_for_forks)
        model = self.get()
        if model is not self._placed:
            with _loading:
                device = working_device(self.device)
                if device != torch.device("cpu"):
                    self._files_for_forks = model.to_files()
                self._placed = model.to(device)
        return model

    def for_training(self) -> M:
        """As `ready`, for a caller that will change the weights."""
        model = self.ready()
        if self._files_for_forks:
            self._files_for_forks = {}
        return model

    def _leave_gpu(self, files: Files) -> None:
        if self.device != "auto" or not files:
            raise SettingError(
                "This model has run on a GPU, which a forked process cannot use. Set n_process=1, "
                'or load the pipeline afresh with device "cpu".'
            )
        self.sharing.encoders.clear()
        self.restore(files)
        self._files_for_forks = None


def bundled_folder(problem: str | None = None) -> Path:
    """`problem` says why the bundled weights cannot serve, if they cannot."""
    if problem:
        raise ModelError(problem)
    return ENGLISH
