"""The kinds of teacher. Importing this registers them in spaCy's `misc` registry."""

from . import boundary, outside, pcfg, prpn
from .base import Classroom, Parse, Teacher

__all__ = ["Classroom", "Parse", "Teacher", "boundary", "outside", "pcfg", "prpn"]
