"""Defines the sections of a preset in configs/unsupervised."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, FilePath

from ...errors import SettingError
from ...pipeline.models.bundled import MULTILINGUAL
from ..sections import Block, Count, Section
from ..student.fewshot import FewShotSettings
from ..student.training import StudentSettings
from ..student.treebank import TreebankSettings
from ..teachers.pcfg.hints import AttentionSettings
from ..teachers.pcfg.teacher import PCFG_KIND
from ..teachers.transfer import TRANSFER_KIND
from ..text.corpus import TextSettings
from ..vote.election import VoteSettings
from .budget import Budget


class RunSettings(Section):
    folder: Path
    device: str = "auto"
    workers: Count = 0  # 0 is one for each core, or as many as a GPU takes
    ray: str | None = None  # the address of a running cluster
    code: FilePath | None = None  # registers the user's own kinds of teacher
    pretrained: bool = False


class TeacherGroup(Section):
    kind: Block
    copies: Count = 1  # which differ in their seeds


class TransferSettings(Section):
    """Adds the multilingual parser to the teachers, in place of the groups that it `replaces`."""

    weights: str = MULTILINGUAL
    replaces: list[str] = []


class PretrainedSettings(Section):
    """Holds the sections that replace those of the same names when `run.pretrained` is set."""

    student: StudentSettings
    attention: AttentionSettings | None = None  # goes to every PCFG teacher
    transfer: TransferSettings | None = None
    vote: VoteSettings | None = None
    few_shot: FewShotSettings | None = None
    treebank: TreebankSettings | None = None


class Settings(Section):
    run: RunSettings
    budget: Budget = Budget()
    text: TextSettings
    teachers: dict[Annotated[str, Field(pattern=r"^\w+$")], TeacherGroup]
    vote: VoteSettings = VoteSettings()
    student: StudentSettings
    few_shot: FewShotSettings
    treebank: TreebankSettings | None = None
    pretrained: PretrainedSettings | None = None
    report: Block | None = None  # gold trees, which only the scripts read

    def with_pretrained(self) -> "Settings":
        if self.pretrained is None:
            raise SettingError(
                "The config has no [pretrained] section. Copy that of two-cores.cfg, or pass "
                "--from-scratch."
            )
        sections = {name: section for name, section in self.pretrained if section}
        changed = self.model_copy(deep=True)
        if transfer := sections.pop("transfer", None):
            for name in transfer.replaces:
                changed.teachers.pop(name, None)
            kind = {"@misc": TRANSFER_KIND, "weights": transfer.weights}
            changed.teachers["transfer"] = TeacherGroup(kind=kind)
        if attention := sections.pop("attention", None):
            # What is switched off stays out of the teachers' fingerprints.
            block = {name: value for name, value in attention if value and name != "speed"}
            for group in changed.teachers.values():
                if group.kind.get("@misc") == PCFG_KIND:
                    group.kind.setdefault("attention", block)
        run = self.run.model_copy(update={"pretrained": True})
        return changed.model_copy(update=sections | {"run": run})
