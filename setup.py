"""Builds the fused loops once for each instruction set. setup.cfg has everything else."""

import platform

from setuptools import Extension, setup

FLAGS = ["-O3", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=fast"]
AVX2 = ["-mavx2", "-mfma"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512"]
# By the names of `torch.backends.cpu.get_cpu_capability`.
TARGETS: dict[str, list[str]] = {"default": []}
if platform.machine() == "x86_64":
    TARGETS |= {"avx2": AVX2, "avx512": AVX512}

setup(
    ext_modules=[
        Extension(
            f"spacy_ssprpn.networks.kernels._loops_{name}",
            ["spacy_ssprpn/networks/kernels/loops.c"],
            extra_compile_args=FLAGS + flags,
            libraries=["m"],
            py_limited_api=True,
            # Without a compiler the package still installs, and torch's operators do this work.
            optional=True,
        )
        for name, flags in TARGETS.items()
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
