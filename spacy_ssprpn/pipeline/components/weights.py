"""Reads a component's model on first use, and puts it on its device only once there is work."""

import threading
from contextlib import suppress
from typing import Generic, TypeVar

import torch

from ...errors import ModelError, SettingError
from ..models.base import Model
from ..models.bundled import find_model
from ..models.storage import Files, Folder, read_settings
from .devices import cuda_lost_in_fork, working_device
from .sharing import Sharing

M = TypeVar("M", bound=Model)

_loading = threading.RLock()


class Weights(Generic[M]):
    """Holds one model. `path` names a bundled model or a folder, and None is the default one.

    Adding or loading a component never starts CUDA, so that workers can still be forked.
    """

    def __init__(self, model_class: type[M], path: str | None = None) -> None:
        self.model_class, self.path = model_class, path
        self.device, self.sharing = "cpu", Sharing()
        # Why `path` cannot serve. It is raised only if no weights come from training or from disk.
        self.problem: str | None = None
        self.value: M | None = None
        self._placed: M | None = None
        self._files_for_forks: Files | None = None

    @property
    def exists(self) -> bool:
        return self.value is not None or not self.problem

    @property
    def labels(self) -> tuple[str, ...]:
        """Return the model's labels without loading it, or none if there is no such model yet.

        spaCy asks for them before it restores a saved pipeline, whose `path` may be gone.
        """
        if self.value is not None:
            return self.value.labels
        if not self.problem:
            with suppress(ModelError, SettingError):
                stem = self.model_class.file_stem
                settings = read_settings(stem, Folder(find_model(self.path, stem)))
                return self.model_class.labels_in(settings)
        return ()

    def get(self) -> M:
        """Return the model, loading it if need be, without moving it to its device."""
        if self.value is None:
            with _loading:
                if self.value is None:
                    if self.problem:
                        raise ModelError(self.problem)
                    self.restore(Folder(find_model(self.path, self.model_class.file_stem)))
        assert self.value is not None
        return self.value

    def restore(self, files: Files) -> None:
        self.value = self.model_class.from_files(files, pool=self.sharing.pool(self.device))

    def ready(self) -> M:
        """Return the model on its device."""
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
        """Return the model on its device, for a caller that will change its weights."""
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
        self.value = self.model_class.from_files(files, pool=self.sharing.pool("cpu"))
        self._files_for_forks = None
