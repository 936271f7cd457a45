"""Each kind of teacher on a device, with its default settings."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch

from ...scoring.counts import Counts
from ...unsupervised.sections import Training
from ...unsupervised.teachers import (
    BoundaryTeacher,
    Parse,
    PcfgTeacher,
    PrpnTeacher,
    Teacher,
    TeacherContext,
)
from ...unsupervised.text import Text, TextSettings, write_text
from .trial import CPU, Difference, Finding, Trial

LIMIT = 0.02
_MAX_LENGTH = 30


def check_teachers(trial: Trial) -> Iterator[Finding]:
    epochs = trial.epochs
    pcfg_training = PcfgTeacher().training.model_copy(update={"epochs": epochs})
    teachers: dict[str, Teacher] = {
        "boundary": BoundaryTeacher(epochs=epochs),
        "PCFG": PcfgTeacher(training=pcfg_training),
        "PRPN": PrpnTeacher(training=Training(epochs=epochs, rate=1e-3, batch_size=64)),
    }
    settings = TextSettings(lang="en", min_words=1, max_length=_MAX_LENGTH)
    with tempfile.TemporaryDirectory() as scratch:
        text = write_text(Path(scratch), trial.sentences, settings)
        for name, teacher in teachers.items():
            yield from _check(trial, f"{name} teacher", teacher, text, Path(scratch, name))


def _check(
    trial: Trial, name: str, teacher: Teacher, text: Text, folder: Path
) -> Iterator[Finding]:
    def train(device: torch.device) -> Parse:
        torch.manual_seed(0)
        return teacher.train(TeacherContext(name, text, folder, 0, device))

    folder.mkdir()
    began = trial.clock()
    parse = train(trial.device)
    speed = trial.epochs * text.stats.words / (trial.clock() - began)
    lines = text.fetch(range(min(trial.compared, text.stats.sentences)))
    with trial.tested_path():
        found = parse(lines)
    # The checkpoints are of finished runs, so the CPU only reads the device's weights.
    wanted = train(CPU)(lines)
    agreement = sum(map(Counts.matching, wanted, found), Counts()).f1
    yield Difference(f"{name}, trees, 1 - F1", 1 - agreement, LIMIT)
    yield f"{name}, {trial.epochs} epochs and setting up: {speed:,.0f} words/s"
