"""Induces trees from raw text. Importing this registers each kind of teacher with spaCy."""

from .base import Parse, Teacher, TeacherContext
from .boundary import BoundaryTeacher
from .bracket_file import FileTeacher
from .pcfg.teacher import PcfgTeacher
from .prpn.teacher import PrpnTeacher
from .transfer import TransferTeacher

__all__ = [
    "BoundaryTeacher",
    "FileTeacher",
    "Parse",
    "PcfgTeacher",
    "PrpnTeacher",
    "Teacher",
    "TeacherContext",
    "TransferTeacher",
]
