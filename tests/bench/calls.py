"""The library's main calls, which are the stages of the commands."""

import argparse
from pathlib import Path

from chains import Chain
from timing import figure, print_grid, run_once


def report(chains: list[Chain], folder: Path, options: argparse.Namespace) -> None:
    rows: dict[str, list[str]] = {}
    for chain in chains:
        command = [options.programs / "bench_calls", chain.msa, chain.native, "--device=cpu"]
        command += [f"--threads={options.threads}", "--quiet"]
        for call, seconds in run_once(command, folder, options.threads).report().items():
            rows.setdefault(f"`{call}`", []).append(figure(1000 * seconds))
    print_grid("Library calls: milliseconds", [chain.size() for chain in chains], rows)
