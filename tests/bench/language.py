"""ESM-2 from a sequence to its contacts, beside `transformers` on PyTorch.

Our time is a whole command's, with its start-up and its output. PyTorch's is one call, once the
model is loaded and has run.
"""

import argparse
import importlib.util
import random
import subprocess
import sys
from pathlib import Path

from networks import AVX2_ONLY
from timing import HERE, Command, Run, best_run, figure, print_header, print_row, run_once

LENGTHS = [100, 250, 500]


def peer_runs(sequences: list[str], avx2: bool, options: argparse.Namespace) -> dict[str, Run]:
    if not (importlib.util.find_spec("torch") and importlib.util.find_spec("transformers")):
        return {}
    command: list[str | Path] = [*AVX2_ONLY] if avx2 else []
    command += [sys.executable, HERE / "peers" / "transformers_peer.py", *sequences]
    command += [f"--model={options.language_model}", f"--device={options.device}"]
    # AVX2 has no bfloat16 arithmetic.
    modes = ["float32"] if avx2 else ["float32", "bfloat16"]
    return {mode: run_once([*command, f"--mode={mode}"], HERE, options.threads) for mode in modes}


def our_command(sequence: str, avx2: bool, options: argparse.Namespace) -> Command:
    program = ["bench_language", "--avx2"] if avx2 else ["contactnet", "couplings", "--method=esm2"]
    return [
        *(options.programs / program[0], *program[1:], "-o", "contacts.rr", "--quiet"),
        *(f"--sequence={sequence}", f"--language-model={options.language_model}"),
        *(f"--device={options.device}", f"--threads={options.threads}"),
    ]


def report(folder: Path, options: argparse.Namespace) -> None:
    source = random.Random(1)
    lengths = options.lengths or LENGTHS
    sequences = ["".join(source.choices("ACDEFGHIKLMNPQRSTVWY", k=length)) for length in lengths]
    try:
        # The first run on a machine packs the weights.
        run_once(our_command(sequences[0], False, options), folder, options.threads)
    except subprocess.CalledProcessError:
        print(f"\n{options.language_model}: skipped, as it does not load")
        return
    print_header(
        f"{options.language_model}, sequence to contacts: seconds",
        *("L", "contactnet", "PyTorch float32", "PyTorch bfloat16", "ratio to the faster"),
        *("our MB", "PyTorch's least MB"),
    )
    for avx2 in [False, True] if options.device == "cpu" else [False]:
        peers = peer_runs(sequences, avx2, options)
        for index, sequence in enumerate(sequences):
            ours = best_run(our_command(sequence, avx2, options), folder, options.threads)
            theirs = {mode: run.report()[index] for mode, run in peers.items()}
            seconds = {mode: result["seconds"] for mode, result in theirs.items()}
            print_row(
                f"{len(sequence)}, AVX2" if avx2 else len(sequence),
                figure(ours.seconds),
                *(figure(seconds[m]) if m in seconds else "" for m in ("float32", "bfloat16")),
                f"{min(seconds.values()) / ours.seconds:.1f}" if theirs else "",
                figure(ours.megabytes),
                figure(min(result["megabytes"] for result in theirs.values())) if theirs else "",
            )


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--language-model", default="facebook/esm2_t33_650M_UR50D", metavar="MODEL")
