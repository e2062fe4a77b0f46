"""The shipped networks and the papers', and on a GPU the features too, beside PyTorch.

Peak memory is a process's resident set on the CPU, and what its tensors hold on a GPU.
"""

import argparse
import dataclasses
import math
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from chains import made_up_chain, write_manifest
from pytorch import AVX2_ONLY, cpu_has, cpu_modes, print_builds, pythons_with
from timing import HERE, figure, print_header, print_row, run_once

PEER = str(HERE / "peers" / "torch_peer.py")
SHIPPED_WORKS = {
    "shipped-refine": "shipped RCMPM, one pass",
    "shipped-score": "shipped rrQNet, after its RCMPM",
    "shipped-train-rcmpm": "shipped RCMPM, a training step",
    "shipped-train-rrqnet": "shipped rrQNet, a training step",
}
NETWORK_WORKS = SHIPPED_WORKS | {
    "score": "rrQNet 55/40",
    "train-rrqnet": "rrQNet 55/40, a training step",
    "refine": "the paper's RCMPM",
    "train-rcmpm": "the paper's RCMPM, a training step",
}
WORKS = [*NETWORK_WORKS, "precision", "plmdca", "pipeline"]
MODES = {"fp32": "float32", "bf16": "bfloat16", "eager": "eager", "best": "compiled"}
Result = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Case:
    work: str
    length: int
    maps: int = 1
    # Those of a training batch, or the pipeline's chains, of which `length` is the longest.
    targets: int = 1
    avx2: bool = False

    def name(self) -> str:
        parts = [NETWORK_WORKS.get(self.work, self.work)]
        parts += [f"{self.targets} targets"] if self.targets > 1 else []
        parts += [f"{self.maps} maps"] if self.maps > 1 else []
        return ", ".join([*parts, "AVX2"] if self.avx2 else parts)

    def flops(self) -> float:
        """Of rrQNet's blocks, which are 98% of it."""
        blocks = 55 + 40 * self.maps
        passes = {"score": 1, "train-rrqnet": 3}.get(self.work, 0)
        return passes * self.targets * self.length**2 * blocks * 2 * 51 * 64 * 64


CPU_CASES = [
    Case("shipped-refine", 250),
    Case("shipped-score", 250),
    Case("shipped-train-rcmpm", 144),
    Case("shipped-train-rrqnet", 144),
    Case("score", 128),
    Case("train-rrqnet", 64),
    Case("refine", 250),
    Case("train-rcmpm", 96),
]
SLOW_CPU_CASES = [
    *(Case(work, length) for work in ("shipped-refine", "refine") for length in (60, 500)),
    Case("score", 31),
    Case("score", 256),
    Case("score", 101, maps=7),
    *([Case("score", 101, avx2=True)] if cpu_has("avx512f") else []),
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
    *(Case(work, 256) for work in SHIPPED_WORKS),
    Case("pipeline", 1500),
]


def chosen_cases(options: argparse.Namespace) -> list[Case]:
    cpu_cases = CPU_CASES + SLOW_CPU_CASES if options.slow else CPU_CASES
    usual = cpu_cases if options.device == "cpu" else GPU_CASES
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


def modes_of(case: Case, options: argparse.Namespace) -> list[str]:
    if case.work in ("precision", "plmdca"):
        modes = ["fp32"]
    elif options.device == "cpu":
        modes = cpu_modes(case.avx2, options)
    else:
        # Compiling for every chain's length would only slow the pipeline.
        modes = ["eager"] if case.work == "pipeline" else ["eager", "best"]
    return [mode for mode in modes if options.modes is None or mode in options.modes]


def case_arguments(case: Case, folder: Path, depth: int) -> list[str]:
    if case.work in SHIPPED_WORKS:
        return [f"--length={case.length}", f"--file={folder / 'graph.h5'}"]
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
    except subprocess.CalledProcessError as error:
        print(error, file=sys.stderr)
        return {}
    result = process.report()
    on_cpu = options.device == "cpu"
    return result | {"megabytes": process.megabytes if on_cpu else result["device_bytes"] / 2**20}


def check_same_work(ours: Result, peer: Result, mode: str) -> None:
    rough = 1e-2 if mode == "fp32" else 1e-1
    for key, tolerance in (("parameters", 0), ("check", rough), ("objective", 1e-2)):
        if key in ours and not math.isclose(ours[key], peer[key], rel_tol=tolerance):
            sys.exit(f"the peer did other work: its {key} is {peer[key]}, and ours {ours[key]}")


def compare(case: Case, options: argparse.Namespace) -> tuple[Result, dict[str, float]]:
    """Our result, and the least seconds that any build of PyTorch takes in each mode."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [case.work, *case_arguments(case, Path(folder), options.depth)]
        held, flags = (AVX2_ONLY, ["--quiet", "--avx2"]) if case.avx2 else ([], ["--quiet"])
        program = [*shlex.split(options.launcher), str(options.programs / "bench_network")]
        ours = run([*held, *program, *arguments, *flags], options)
        if "objective" in ours:
            arguments.append(f"--objective={ours['objective']}")
        packages = ["torch", "h5py"] if case.work in SHIPPED_WORKS else ["torch"]
        seconds: dict[str, float] = {}
        for mode in modes_of(case, options) if ours else []:
            for python in pythons_with(options, *packages):
                if peer := run([*held, python, PEER, *arguments, f"--mode={mode}"], options):
                    check_same_work(ours, peer, mode)
                    print(f"{case.name()}: {python}, {mode}: {peer}", file=sys.stderr)
                    seconds[mode] = min(peer["seconds"], seconds.get(mode, math.inf))
    return ours, seconds


def add_options(group: Any) -> None:
    group.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    group.add_argument("--launcher", default="", help="a command to put before bench_network")
    group.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    group.add_argument("--lengths", nargs="+", type=int)
    group.add_argument("--maps", nargs="+", type=int, help="for each target")
    group.add_argument("--depth", type=int, default=2000, help="rows of an alignment")
    group.add_argument("--modes", nargs="*", choices=list(MODES), help="PyTorch's")
    group.add_argument("--seconds", type=float, default=1, help="how long to repeat each work")


def print_card(options: argparse.Namespace) -> None:
    for python in pythons_with(options, "torch")[:1]:
        if card := run([python, PEER, "matrix-rate"], options):
            print(f"{card['card']}: float16 matrix products at {card['flops'] / 1e12:.0f} TFLOP/s")


def report(options: argparse.Namespace) -> None:
    on_gpu = options.device != "cpu"
    if on_gpu:
        print_card(options)
    cases = chosen_cases(options)
    modes = [mode for mode in MODES if any(mode in modes_of(case, options) for case in cases)]
    columns = ["network", "L", "seconds", "MB", *(f"PyTorch {MODES[mode]}" for mode in modes)]
    print_header("Networks", *columns, "ratio", *(["TFLOP/s"] if on_gpu else []))
    failed = False
    for case in cases:
        ours, peers = compare(case, options)
        if not ours:
            print_row(case.name(), case.length, "failed")
            failed = True
            continue
        seconds = ours["seconds"]
        rate = figure(case.flops() / seconds / 1e12) if case.flops() else ""
        print_row(
            *(case.name(), case.length, figure(seconds), figure(ours["megabytes"])),
            *(figure(peers[mode]) if mode in peers else "" for mode in modes),
            f"**{figure(min(peers.values()) / seconds)}**" if peers else "",
            *([rate] if on_gpu else []),
        )
    print_builds(options)
    if failed:
        sys.exit("the library failed on some rows")
