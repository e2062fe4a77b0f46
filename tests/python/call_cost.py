"""Times calls from Python and from C++ in turn, and prints the least times as a table.

make bench-python ARGS="--threads 2"
"""

import argparse
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import contactnet
from samples import hairpin


def calls_on(
    msa: Path, map_file: Path, native_file: Path, threads: int
) -> dict[str, Callable[[], object]]:
    alignment = contactnet.read_alignment(msa)
    rough = contactnet.read_map(map_file, alignment)
    native = contactnet.read_native(native_file, alignment)
    scorer = contactnet.Scorer(device="cpu", threads=threads)
    refiner = contactnet.Refiner(device="cpu", threads=threads)
    matrix = refiner.refine(alignment).probabilities
    return {
        "read_alignment": lambda: contactnet.read_alignment(msa),
        "read_map": lambda: contactnet.read_map(map_file, alignment),
        "evaluate": lambda: contactnet.evaluate(rough, native).precision,
        "weights": lambda: contactnet.weights(alignment, device="cpu", threads=threads),
        "couplings, mfdca": lambda: contactnet.couplings(
            alignment, "mfdca", device="cpu", threads=threads
        ),
        "refine": lambda: contactnet.refine(msa, device="cpu", threads=threads).probabilities,
        "score": lambda: contactnet.score(msa, map_file, device="cpu", threads=threads),
        "Refiner.refine": lambda: refiner.refine(alignment).probabilities,
        "Scorer.score": lambda: scorer.score(alignment, rough),
        "Scorer.score, an array": lambda: scorer.score(alignment, matrix),
    }


def compare(options: argparse.Namespace, native: Path) -> None:
    calls = calls_on(options.msa, options.map, native, options.threads)
    clock = time.process_time if options.cpu_time else time.perf_counter
    command = [options.peer, options.msa, options.map, native, str(options.threads)]
    print("| call | C++, ms | Python, ms | more, ms | more |\n|---|---|---|---|---|")
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        assert peer.stdin is not None and peer.stdout is not None
        for name, call in calls.items():
            theirs = ours = float("inf")
            for _ in range(options.repeats):
                # Each side's idle threads spin for a while, at the other's cost.
                time.sleep(options.rest)
                print(name, file=peer.stdin, flush=True)
                theirs = min(theirs, 1000 * float(peer.stdout.readline().split()[options.cpu_time]))
                time.sleep(options.rest)
                start = clock()
                call()
                ours = min(ours, 1000 * (clock() - start))
            print(
                f"| {name} | {theirs:.2f} | {ours:.2f} | {ours - theirs:+.2f} | {ours / theirs - 1:+.1%} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the program bench_python_peer")
    parser.add_argument("--msa", type=Path, default=contactnet.EXAMPLE / "ras.a2m")
    parser.add_argument("--map", type=Path, default=contactnet.EXAMPLE / "ras.freecontact")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    options = parser.parse_args()
    options.rest = 0.25 if options.threads > 1 else 0
    warnings.simplefilter("ignore", contactnet.ContactnetWarning)
    sequence = contactnet.read_alignment(options.msa).sequence
    with tempfile.TemporaryDirectory() as scratch:
        native = Path(scratch, "native.pdb")
        native.write_text(hairpin(sequence, len(sequence) // 2))
        compare(options, native)


if __name__ == "__main__":
    main()
