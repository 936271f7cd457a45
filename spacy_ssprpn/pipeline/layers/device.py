"""Chooses the device that torch runs on, and tells what that device is fast at."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from ...errors import SettingError

_processor_types = {"cpu"}


def resolve_device(name: str) -> torch.device:
    """Return the device that a setting names. `auto` is CUDA where torch sees a GPU.

    Apple's `mps` has not been run, so it is taken only when it is named.
    """
    check_device(name)
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.device(name)


def check_device(name: str) -> None:
    """Refuse a device that this machine lacks, without starting CUDA."""
    kind, _, index = name.partition(":")
    if name not in ("auto", "cpu", "mps") and not (
        kind == "cuda" and (index.isdecimal() or name == "cuda")
    ):
        raise SettingError(f'device must be "auto", "cpu", "cuda" or "mps", not "{name}"')
    if name == "mps" and not torch.backends.mps.is_available():
        raise SettingError(
            f'device is "mps", but torch {torch.__version__} sees no Apple GPU. Use "cpu".'
        )
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise SettingError(
            f'device is "{name}", but torch {torch.__version__} sees '
            f'{torch.cuda.device_count()} CUDA GPUs. Install a CUDA build of torch, or use "cpu".'
        )


def is_accelerator(device: torch.device) -> bool:
    """Tell whether the device is a GPU, on which calling an operator costs more than its work."""
    return device.type not in _processor_types


@contextmanager
def as_if_accelerator() -> Iterator[None]:
    """Run the GPU's code on the CPU, so that it can be checked without a GPU."""
    before = set(_processor_types)
    _processor_types.clear()
    try:
        yield
    finally:
        _processor_types.update(before)


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and _cpu_has("avx512_bf16", "_is_avx512_bf16_supported")


def has_fast_int8(device: torch.device) -> bool:
    """Tell whether `torch._int_mm` is fast here. Without AVX-512 VNNI it is a reference loop."""
    return not is_accelerator(device) and _has_vnni()


@cache
def _has_vnni() -> bool:
    # A processor that is held to AVX2 still lists the feature.
    is_used = torch.backends.cpu.get_cpu_capability() != "AVX2"
    return is_used and _cpu_has("avx512_vnni", "_is_vnni_supported")


def _cpu_has(feature: str, older_probe: str) -> bool:
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get(feature))
    return getattr(torch.cpu, older_probe)()
