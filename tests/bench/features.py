"""Times the features of alignments as whole commands, beside the programs that they replace.

    python tests/bench/features.py --peers FOLDER FAMILY.aln 300x10000

An input is a file with one row a line, or LENGTHxDEPTH for a made-up family. ccmpred, freecontact
and alnstats are looked for in FOLDER and on the PATH; a missing one is left out. Needs NumPy.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Work:
    """Our arguments, and the peer's command, in which {msa} and {threads} are filled in."""

    ours: str
    peer: str = ""


WORKS = {
    "weights": Work("features --kind weights -o out.txt"),
    "pssm": Work("features --kind pssm -o out.pssm"),
    "precision": Work("features --kind precision -o out.npy", "numpy {msa} peer.npy"),
    "plmdca": Work("couplings --method plmdca -o out.mat", "ccmpred -t {threads} {msa} peer.mat"),
    "mfdca": Work("couplings --method mfdca -o out.mat", "freecontact -a {threads} -f {msa}"),
    "mi+potential": Work(
        "couplings --method mi-apc -o out.mat --potential energy.mat",
        "alnstats {msa} peer.single peer.pair",
    ),
}


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    megabytes: float
    printed: bytes


def run_once(command: list[str], folder: Path, threads: int) -> Run:
    environment = os.environ | dict.fromkeys(
        ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads)
    )
    with tempfile.TemporaryFile() as printed:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=printed)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            raise subprocess.CalledProcessError(child.returncode, command)
        printed.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, printed.read())


def best_run(command: list[str], folder: Path, threads: int) -> Run:
    """The best of up to five runs, as many as start within two seconds."""
    runs: list[Run] = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < 2:
        runs.append(run_once(command, folder, threads))
    return min(runs)


def alignment_file(name: str, folder: Path) -> Path:
    size = re.fullmatch(r"(\d+)x(\d+)", name)
    if not size:
        return Path(name).resolve()
    path = folder / f"{name}.aln"
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, HERE / "make_family.py", *size.groups(), path], check=True)
    return path


def peer_command(work: Work, msa: Path, options: argparse.Namespace) -> list[str]:
    if not work.peer or options.no_peers:
        return []
    name, *rest = (word.format(msa=msa, threads=options.threads) for word in work.peer.split())
    if name == "numpy":
        return [sys.executable, str(HERE / "respre_numpy.py"), *rest]
    program = shutil.which(name, path=options.peers.resolve()) or shutil.which(name)
    return [program, *rest] if program else []


def compare(name: str, msa: Path, folder: Path, options: argparse.Namespace) -> str:
    work = WORKS[name]
    flags = ["--msa", str(msa), "--threads", str(options.threads), "--device", "cpu", "--json"]
    command = [str(options.program.resolve()), *work.ours.split(), *flags, "--quiet"]
    ours = best_run(command, folder, options.threads)
    facts = json.loads(ours.printed)
    cells = [msa.stem, facts["length"], facts["depth"], name, f"{ours.seconds:.3f}"]
    cells += [f"{facts['seconds']:.3f}", f"{ours.megabytes:.0f}"]
    if command := peer_command(work, msa, options):
        peer = best_run(command, folder, options.threads)
        cells += [work.peer.split()[0], f"{peer.seconds:.3f}", f"{peer.seconds / ours.seconds:.1f}"]
    else:
        cells += ["", "", ""]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--program", type=Path, default=HERE / "../../build/bin/contactnet")
    parser.add_argument("--peers", type=Path, default=HERE, metavar="FOLDER")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--only", action="append", choices=WORKS)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    print("| input | L | rows | work | s | s after reading | peak MB | peer | peer s | ratio |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for given in options.inputs:
            msa = alignment_file(given, Path(scratch))
            for name in options.only or WORKS:
                print(compare(name, msa, Path(scratch), options), flush=True)


if __name__ == "__main__":
    main()
