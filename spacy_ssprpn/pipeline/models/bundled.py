"""The English models that ship in the package. They share one encoder."""

from pathlib import Path

from ..labeller.model import Labeller
from .storage import Folder

ENGLISH = Path(__file__).parents[2] / "bundled" / "en"


def load_labeller(device: str = "cpu") -> Labeller:
    return Labeller.from_files(Folder(ENGLISH), device)
