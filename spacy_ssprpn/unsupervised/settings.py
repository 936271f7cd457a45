"""The sections of a preset in configs/unsupervised, checked before any work starts."""

from configparser import Error as ConfigError
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    FilePath,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from spacy import registry
from spacy.util import load_config_from_str

from ..errors import SettingError, SsprpnError
from .budget import Budget, with_epochs
from .sections import Count, Section, Share, Training
from .teachers.pcfg.teacher import PCFG_KIND
from .teachers.pretrained.hints import AttentionSettings
from .teachers.prpn.network import PrpnSettings
from .text import TextSettings

Decoder = Literal["chart", "gap", "latent", "latent_unbiased"]
Registered = dict[str, Any]  # a block that names a function in spaCy's registry


class RunSettings(Section):
    """`workers` is 0 for one a core or GPU. `ray` is the address of a running cluster.

    `code` is a Python file that registers further kinds of teacher. With `pretrained`, the
    sections under `[pretrained]` replace those of the same names.
    """

    folder: Path
    device: str = "auto"
    workers: Count = 0
    ray: str | None = None
    code: FilePath | None = None
    pretrained: bool = False


class TeacherGroup(Section):
    """`copies` of one kind, which differ in their seeds."""

    kind: Registered
    copies: Count = 1


class VoteSettings(Section):
    """`threshold` is the paper's μ for whole trees, and the least mean agreement for spans."""

    method: Literal["spans", "trees"] = "spans"
    threshold: Share = 0.0
    sharpness: Annotated[float, Field(ge=0)] = 2.0
    min_weight: Share = 0.25


class StudentTraining(Training):
    """Less than one epoch is a sample of the trees."""

    epochs: PositiveInt | Annotated[float, Field(gt=0, lt=1)]  # type: ignore[assignment]


class StudentSettings(Section):
    """With a `language_model`, `supervised_share` of the batches have trees, and the rest text."""

    encoder: Registered
    training: StudentTraining
    decoder: Decoder = "chart"
    alpha: Share = 0.5
    span_weight: Annotated[float, Field(ge=0)] = 1.0
    distance_weight: PositiveFloat = 0.5
    language_model: PrpnSettings | None = None
    supervised_share: Annotated[float, Field(gt=0, lt=1)] = 0.2
    warm_start: str | None = None
    rounds: PositiveInt = 1


class FewShotSettings(Section):
    """`substituted` new trees are made from the given ones.

    `sentences` is how much text a round of self-training parses, or a language model reads.
    `encoder_rate` is the student's encoder's share of the rate; by default its own `rate_scale`.
    """

    training: Training
    decoder: Decoder = "chart"
    substituted: Count = 2000
    rounds: Count = 1
    sentences: PositiveInt = 5000
    encoder_rate: PositiveFloat | None = None


class TreebankSettings(Section):
    """From `min_trees` on, `learn` leaves the teachers out. Each epoch has new substitutions."""

    encoder: Registered
    training: Training
    min_trees: PositiveInt = 1000
    substituted: Count = 2000


class PretrainedSettings(Section):
    """What changes with an encoder that has seen other text. The report lists it apart.

    `attention` goes to every PCFG teacher.
    """

    student: StudentSettings
    attention: AttentionSettings | None = None
    few_shot: FewShotSettings | None = None
    treebank: TreebankSettings | None = None


class ReportSettings(Section):
    """The gold trees that only the report reads. `train` has trees for some of the text."""

    train: Path
    dev: Path
    test: dict[str, Path]
    seeds: PositiveInt = 3
    few_shot_sizes: list[PositiveInt] = []
    few_shot_seeds: PositiveInt | None = None
    with_pretrained: bool = True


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
    report: ReportSettings | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Runs of release 0.1.0 keep a config with the pretrained student under `[report]`."""
        if not isinstance(values.get("report"), dict) or "pretrained" not in values["report"]:
            return values
        report = dict(values["report"])
        student = report.pop("pretrained")
        return {"pretrained": student and {"student": student}} | values | {"report": report}

    def with_pretrained(self) -> "Settings":
        if self.pretrained is None:
            raise SettingError(
                "The config has no [pretrained] section. Copy that of two-cores.cfg, or pass "
                "--from-scratch."
            )
        sections = {name: section for name, section in self.pretrained if section}
        changed = self.model_copy(deep=True)
        if attention := sections.pop("attention", None):
            # What is switched off stays out of the teachers' fingerprints.
            block = {name: value for name, value in attention if value and name != "speed"}
            for group in changed.teachers.values():
                if group.kind.get("@misc") == PCFG_KIND:
                    group.kind.setdefault("attention", block)
        run = self.run.model_copy(update={"pretrained": True})
        return changed.model_copy(update=sections | {"run": run})


def config_values(config: str, source: Path, overrides: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(load_config_from_str(config, overrides, interpolate=True))
    except (ValueError, ConfigError) as error:
        raise SettingError(f"{source}: {_explain(error)}") from None


def check_settings(values: dict[str, Any], source: Path, words: int = 1) -> Settings:
    """With the epochs that suit data of that many `words`."""
    try:
        settings = Settings(**with_epochs(values, words))
    except ValueError as error:
        raise SettingError(f"{source}: {_explain(error)}") from None
    return settings.with_pretrained() if settings.run.pretrained else settings


def resolve(block: Registered, section: str) -> Any:
    if not registry.is_promise(block):
        raise SettingError(f"[{section}] must name a registered function, as in the presets.")
    try:
        return registry.resolve({"block": block})["block"]
    except SsprpnError:
        raise
    except (ValueError, TypeError) as error:
        raise SettingError(f"[{section}]: {_explain(error)}") from None


def _explain(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error).strip()
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
