"""The kinds of teacher. Importing this registers them in spaCy's `misc` registry."""

from .base import Parse, Teacher, TeacherContext
from .boundary.teacher import BoundaryTeacher
from .bracket_file import FileTeacher
from .pcfg.teacher import PcfgTeacher
from .prpn.teacher import PrpnTeacher

__all__ = [
    "BoundaryTeacher",
    "FileTeacher",
    "Parse",
    "PcfgTeacher",
    "PrpnTeacher",
    "Teacher",
    "TeacherContext",
]
