"""Checks each kind of unsupervised teacher, and PRPN's fast kernels, on a device."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from ...pipeline.encoders.convolution import ConvolutionEncoder
from ...pipeline.parser.distance_head import DistanceHead
from ...scoring.counts import Counts
from ...unsupervised.sections import Training
from ...unsupervised.teachers import (
    BoundaryTeacher,
    PcfgTeacher,
    PrpnTeacher,
    Teacher,
    TeacherContext,
)
from ...unsupervised.teachers.prpn.network import Prpn, PrpnSettings
from ...unsupervised.text.corpus import TextSettings, write_text
from .trial import CPU, Difference, Finding, Trial


def check_teachers(trial: Trial) -> Iterator[Finding]:
    """Train each teacher on the device, and compare its trees there and on the CPU."""
    training = Training(epochs=trial.epochs, rate=2e-3)
    teachers: dict[str, Teacher] = {
        "boundary": BoundaryTeacher(epochs=trial.epochs),
        "PCFG": PcfgTeacher(training=training),
        "PRPN": PrpnTeacher(
            training=training, batch_norm=True, language_model=PrpnSettings(compile=trial.compile)
        ),
    }
    with tempfile.TemporaryDirectory() as scratch:
        text = write_text(Path(scratch), trial.sentences, TextSettings(min_words=1, max_length=30))
        lines = list(text)[: trial.compared]
        for name, teacher in teachers.items():
            folder, began = Path(scratch, name), time.perf_counter()
            parse = teacher.train(TeacherContext(name, text, folder, 0, trial.device))
            speed = trial.epochs * text.stats.words / (time.perf_counter() - began)
            with trial.tested_path():
                found = parse(lines)
            # The checkpoints are of finished runs, so the CPU only reads the device's weights.
            wanted = teacher.train(TeacherContext(name, text, folder, 0, CPU))(lines)
            agreement = sum(map(Counts.matching, wanted, found), Counts()).f1
            yield Difference(f"{name} teacher, trees, 1 - F1", 1 - agreement, 0.02)
            yield f"{name} teacher, {trial.epochs} epochs and setting up: {speed:,.0f} words/s"


def check_prpn(trial: Trial) -> Iterator[Finding]:
    """Compare PRPN's loss and gradients on the device with those of the plain CPU code."""
    if trial.device == CPU and not trial.compile:
        return  # the CPU takes the plain steps itself

    def values(device: torch.device, compiled: bool) -> list[Tensor]:
        torch.manual_seed(0)
        encoder = ConvolutionEncoder(list(map(str, range(1000))), dropout=0.0, batch_norm=True)
        settings = PrpnSettings(candidates=0, compile=compiled)
        network = Prpn(encoder, DistanceHead(encoder.width, True), settings).to(device)
        loss = network(torch.randint(1, 1000, (6, 21)).to(device))
        loss.backward()
        return [loss, *(weight.grad for weight in network.parameters() if weight.grad is not None)]

    pairs = zip(values(CPU, False), values(trial.device, trial.compile), strict=True)
    errors = [(one - other.cpu()).norm() / one.norm().clamp_min(1e-3) for one, other in pairs]
    yield Difference("PRPN, loss and gradients", torch.stack(errors).max().item(), 2e-3)
