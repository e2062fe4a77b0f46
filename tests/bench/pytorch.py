"""Which builds of PyTorch there are, and which of their modes are worth timing on this CPU."""

import argparse
import functools
import subprocess
from pathlib import Path

AVX2_ONLY = [
    "env",
    "ATEN_CPU_CAPABILITY=avx2",
    "MKL_ENABLE_INSTRUCTIONS=AVX2",
    "ONEDNN_MAX_CPU_ISA=AVX2",
    "OPENBLAS_CORETYPE=Haswell",
]


def cpu_has(*flags: str) -> bool:
    return not set(flags).isdisjoint(Path("/proc/cpuinfo").read_text().split())


@functools.cache
def version_in(python: str, package: str) -> str:
    """Empty if that Python lacks the package."""
    code = f"import importlib.metadata as m; print(m.version('{package}'), end='')"
    return subprocess.run([python, "-c", code], capture_output=True, text=True, check=False).stdout


def pythons_with(options: argparse.Namespace, *packages: str) -> list[str]:
    return [path for path in options.pythons if all(version_in(path, name) for name in packages)]


def cpu_modes(avx2: bool, options: argparse.Namespace) -> list[str]:
    """Without instructions for it, bfloat16 is by far the slower, so it runs only on request."""
    if options.modes is not None:
        return [mode for mode in ("fp32", "bf16") if mode in options.modes]
    return ["fp32", "bf16"] if cpu_has("avx512_bf16", "amx_bf16") and not avx2 else ["fp32"]


def print_builds(options: argparse.Namespace) -> None:
    versions = [version_in(python, "torch") for python in pythons_with(options, "torch")]
    if len(versions) > 1:
        print(f"\nEach PyTorch figure is the least from builds {' and '.join(versions)}.")
    elif versions:
        print(f"\nPyTorch is {versions[0]}.")
