"""The networks at the papers' sizes, and on a GPU the features too, beside PyTorch.

Peak memory is a process's resident set on the CPU, and what its tensors hold on a GPU.
"""

import argparse
import dataclasses
import importlib.util
import math
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from chains import made_up_chain, write_manifest
from timing import HERE, print_header, print_row, run_once

PEER = [sys.executable, str(HERE / "peers" / "torch_peer.py")]
NETWORK_WORKS = ["score", "train-rrqnet", "refine", "train-rcmpm"]
WORKS = [*NETWORK_WORKS, "precision", "plmdca", "pipeline"]
AVX2_ONLY = [
    "env",
    "ATEN_CPU_CAPABILITY=avx2",
    "MKL_ENABLE_INSTRUCTIONS=AVX2",
    "ONEDNN_MAX_CPU_ISA=AVX2",
    "OPENBLAS_CORETYPE=Haswell",
]
Result = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Case:
    work: str
    length: int
    maps: int = 1
    # Those of a training batch, or the pipeline's chains, of which `length` is the longest.
    targets: int = 1
    avx2: bool = False

    def flops(self) -> float:
        """Of rrQNet's blocks, which are 98% of it."""
        blocks = 55 + 40 * self.maps
        passes = {"score": 1, "train-rrqnet": 3}.get(self.work, 0)
        return passes * self.targets * self.length**2 * blocks * 2 * 51 * 64 * 64


CPU_CASES = [
    Case("score", 256),
    Case("score", 31),
    Case("score", 101, maps=7),
    Case("score", 101, avx2=True),
    Case("train-rrqnet", 96, targets=2),
    Case("refine", 256),
    Case("refine", 31),
    Case("refine", 499),
    Case("train-rcmpm", 96, targets=2),
]
GPU_CASES = [
    *(Case("score", length) for length in (64, 128, 256, 500, 1000)),
    Case("score", 256, maps=7),
    *(Case("precision", length) for length in (128, 256, 500, 1000)),
    Case("pipeline", 350, maps=7, targets=100),
    Case("train-rrqnet", 256, targets=2),
    Case("train-rrqnet", 256, maps=4, targets=2),
    Case("refine", 256),
    Case("train-rcmpm", 256, targets=2),
    Case("plmdca", 256),
    Case("pipeline", 1500),
]


def chosen_cases(options: argparse.Namespace) -> list[Case]:
    usual = CPU_CASES if options.device == "cpu" else GPU_CASES
    cases = []
    for work in options.works or dict.fromkeys(case.work for case in usual):
        if work not in WORKS:
            continue
        for case in [case for case in usual if case.work == work] or [Case(work, 100)]:
            takes_maps = work in ("score", "train-rrqnet", "pipeline")
            cases += [
                dataclasses.replace(case, length=length, maps=maps, avx2=case.avx2 or options.avx2)
                for length in options.lengths or [case.length]
                for maps in (takes_maps and options.maps) or [case.maps]
            ]
    return list(dict.fromkeys(cases))


def peers_of(case: Case, options: argparse.Namespace) -> list[str]:
    if not importlib.util.find_spec("torch"):
        return []
    if case.work in ("precision", "plmdca"):
        modes = ["fp32"]
    elif options.device == "cpu":
        # AVX2 has no bfloat16 arithmetic.
        modes = ["fp32"] if case.avx2 else ["fp32", "bf16"]
    else:
        # Compiling for every chain's length would only slow the pipeline.
        modes = ["eager"] if case.work == "pipeline" else ["eager", "best"]
    return [mode for mode in modes if options.modes is None or mode in options.modes]


def case_arguments(case: Case, folder: Path, depth: int) -> list[str]:
    if case.work in NETWORK_WORKS:
        return [f"--{name}={getattr(case, name)}" for name in ("length", "targets", "maps")]
    if case.work == "pipeline":
        lengths = [round(case.length * (1 - 0.8 * k / case.targets)) for k in range(case.targets)]
        return [f"--file={write_manifest(folder, lengths, depth, case.maps)}"]
    return [f"--file={made_up_chain(case.length, depth, folder).msa}"]


def run(command: list[str], options: argparse.Namespace) -> Result:
    """The program's JSON with its peak memory; empty if it fails."""
    common = [f"--{name}={getattr(options, name)}" for name in ("device", "threads", "seconds")]
    try:
        process = run_once(command + common, Path.cwd(), options.threads)
    except subprocess.CalledProcessError:
        return {}
    result = process.report()
    on_cpu = options.device == "cpu"
    return result | {"megabytes": process.megabytes if on_cpu else result["device_bytes"] / 2**20}


def check_same_work(ours: Result, peer: Result) -> None:
    for key, tolerance in (("parameters", 0), ("check", 1e-2), ("objective", 1e-2)):
        if key in ours and not math.isclose(ours[key], peer[key], rel_tol=tolerance):
            sys.exit(f"the peer did other work: its {key} is {peer[key]}, and ours {ours[key]}")


def cells(result: Result) -> list[str]:
    if not result:
        return ["failed", ""]
    return [f"{result['seconds']:.4g}", f"{result['megabytes']:.0f}"]


def compare(case: Case, options: argparse.Namespace) -> dict[str, float] | None:
    """Prints the case's rows and returns each peer's ratio; None if the library failed."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [case.work, *case_arguments(case, Path(folder), options.depth)]
        held, flags = (AVX2_ONLY, ["--quiet", "--avx2"]) if case.avx2 else ([], ["--quiet"])
        program = [*shlex.split(options.launcher), str(options.programs / "bench_network")]
        ours = run([*held, *program, *arguments, *flags], options)
        rate = f"{case.flops() / ours['seconds'] / 1e12:.3g}" if ours and case.flops() else ""
        name = f"{case.work}, AVX2" if case.avx2 else case.work
        start = [name, case.length, case.targets, case.maps, *cells(ours), rate]
        modes = peers_of(case, options) if ours else []
        if not modes:
            print_row(*start, "", "", "", "")
        if "objective" in ours:
            arguments.append(f"--objective={ours['objective']}")
        ratios = {}
        for mode in modes:
            peer = run([*held, *PEER, *arguments, f"--mode={mode}"], options)
            if peer:
                check_same_work(ours, peer)
                ratios[mode] = peer["seconds"] / ours["seconds"]
            print_row(*start, mode, *cells(peer), f"{ratios[mode]:.2f}" if peer else "")
    return ratios if ours else None


def add_options(group: Any) -> None:
    group.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    group.add_argument("--launcher", default="", help="a command to put before bench_network")
    group.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    group.add_argument("--lengths", nargs="+", type=int)
    group.add_argument("--maps", nargs="+", type=int, help="for each target")
    group.add_argument("--depth", type=int, default=2000, help="rows of an alignment")
    group.add_argument("--modes", nargs="*", choices=["fp32", "bf16", "eager", "best"])
    group.add_argument("--seconds", type=float, default=2, help="how long to repeat each work")


def report(options: argparse.Namespace) -> None:
    if options.device != "cpu" and (card := run([*PEER, "matrix-rate"], options)):
        print(f"{card['card']}: float16 matrix products at {card['flops'] / 1e12:.0f} TFLOP/s")
    cost = ["seconds", "peak MB"]
    header = ["work", "L", "targets", "maps", *cost, "TFLOP/s", "PyTorch", *cost, "ratio"]
    print_header("Networks", *header)

    outcomes = {case: compare(case, options) for case in chosen_cases(options)}
    single_maps: dict[str, list[float]] = {}
    for case, ratios in outcomes.items():
        for mode, ratio in (ratios or {}).items():
            if case.work == "score" and case.maps == 1 and not case.avx2:
                single_maps.setdefault(mode, []).append(ratio)
    for mode, found in single_maps.items():
        print(f"\nscore, one map: geometric mean {statistics.geometric_mean(found):.2f} x {mode}")
    if None in outcomes.values():
        sys.exit("the library failed on some rows")
