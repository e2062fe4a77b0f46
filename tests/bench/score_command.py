"""Times `infer score` with rrQNet 55/40 as a whole command on the CPU, beside a TensorFlow script.

Both start, load a model from a file, compute the precision matrix and score one map. Needs NumPy
and TensorFlow.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from features import HERE, alignment_file, best_run, run_once
from synthetic_chains import write_map


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=HERE / "../../build/bin", metavar="FOLDER")
    parser.add_argument("--length", type=int, default=116)
    parser.add_argument("--depth", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    programs, threads = options.programs.resolve(), options.threads
    os.environ.update(
        CUDA_VISIBLE_DEVICES="", TF_CPP_MIN_LOG_LEVEL="3", TF_NUM_INTRAOP_THREADS=str(threads)
    )

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        msa = alignment_file(f"{options.length}x{options.depth}", folder).name
        contacts = write_map(folder / "map.rr", options.length, seed=0).name
        peer = [sys.executable, str(HERE / "tensorflow_peer.py"), "model.keras"]
        run_once(peer, folder, threads)
        run_once([str(programs / "bench_network"), "save-rrqnet", "--file=m.h5"], folder, threads)
        flags = f"--msa {msa} --contacts {contacts} -m m.h5 --threads {threads} --quiet"
        ours = best_run([str(programs / "infer"), "score", *flags.split()], folder, threads)
        theirs = best_run([*peer, msa, contacts], folder, threads)

    print("| L | rows | s | peak MB | TensorFlow s | peak MB | ratio |")
    print("|---" * 7 + "|")
    figures = " | ".join(f"{run.seconds:.2f} | {run.megabytes:.0f}" for run in (ours, theirs))
    ratio = theirs.seconds / ours.seconds
    print(f"| {options.length} | {options.depth} | {figures} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
