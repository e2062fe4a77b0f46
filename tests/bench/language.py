"""ESM-2 from a sequence to its contacts, beside `transformers` on PyTorch.

Our times are whole commands', with their start-up and their output. PyTorch's is one call, once the
model is loaded and has run.
"""

import argparse
import random
import subprocess
import sys
from pathlib import Path

from pytorch import AVX2_ONLY, cpu_has, cpu_modes, print_builds, pythons_with
from timing import HERE, Command, Run, best_run, figure, print_header, print_row, run_once

LENGTHS = [100, 250, 500]
TYPES = {"fp32": "float32", "bf16": "bfloat16"}
Cost = dict[str, float]


def peer_costs(
    sequences: list[str], mode: str, avx2: bool, options: argparse.Namespace
) -> list[Cost]:
    """For each sequence, the fastest build's; empty if there is no build."""
    arguments: Command = [HERE / "peers" / "transformers_peer.py", *sequences]
    flags = [f"--model={options.language_model}", f"--device={options.device}"]
    builds = []
    for python in pythons_with(options, "torch", "transformers"):
        command = [*(AVX2_ONLY if avx2 else []), python, *arguments, *flags]
        builds.append(run_once([*command, f"--mode={TYPES[mode]}"], HERE, options.threads).report())
        print(f"{python}, {mode}: {builds[-1]}", file=sys.stderr)
    return [min(costs, key=lambda cost: cost["seconds"]) for costs in zip(*builds, strict=True)]


def ours(line: str, sequence: str, folder: Path, options: argparse.Namespace) -> Run:
    program, *words = line.split()
    command: Command = [
        *(options.programs / program, *words, "-o", "contacts.rr", "--quiet"),
        *(f"--sequence={sequence}", f"--language-model={options.language_model}"),
        *(f"--device={options.device}", f"--threads={options.threads}"),
    ]
    return best_run(command, folder, options.threads)


def report(folder: Path, options: argparse.Namespace) -> None:
    source = random.Random(1)
    lengths = options.lengths or LENGTHS
    sequences = ["".join(source.choices("ACDEFGHIKLMNPQRSTVWY", k=length)) for length in lengths]
    try:
        # The first run on a machine packs the weights.
        ours("contactnet couplings", sequences[0][:10], folder, options)
    except subprocess.CalledProcessError:
        print(f"\n{options.language_model}: skipped, as it does not load")
        return
    on_cpu = options.device == "cpu"
    modes = cpu_modes(False, options) if on_cpu else list(TYPES)
    columns = ["L", "ESM-2", "MB", *(f"PyTorch {TYPES[mode]}" for mode in modes), "its MB", "ratio"]
    print_header("Language model: seconds", *columns, "a refined map", "ratio")
    for avx2 in [False, True] if on_cpu and cpu_has("avx512f") and options.slow else [False]:
        timed = cpu_modes(True, options) if avx2 else modes
        peers = {mode: peer_costs(sequences, mode, avx2, options) for mode in timed}
        for index, sequence in enumerate(sequences):
            theirs = {mode: costs[index] for mode, costs in peers.items() if costs}
            best = min(theirs.values(), key=lambda cost: cost["seconds"], default=None)
            line = "bench_language --avx2" if avx2 else "contactnet couplings"
            alone = ours(line, sequence, folder, options)
            refined = None if avx2 else ours("infer refine", sequence, folder, options)
            print_row(
                f"{len(sequence)}, AVX2" if avx2 else len(sequence),
                *alone.cells(),
                *(figure(theirs[mode]["seconds"]) if mode in theirs else "" for mode in modes),
                figure(best["megabytes"]) if best else "",
                alone.ratio(best["seconds"]) if best else "",
                figure(refined.seconds) if refined else "",
                refined.ratio(best["seconds"]) if refined and best else "",
            )
    print_builds(options)
