"""Times the programs and the library beside their peers, and prints Markdown tables.

    python tests/bench/run.py --chains corpus/test_casp/manifest.tsv --peers FOLDER
    python tests/bench/run.py commands --sizes 300x10000 --works plmdca refine
    python tests/bench/run.py networks --device cuda

It needs NumPy. PyTorch, transformers, TensorFlow, ccmpred, freecontact, alnstats, psiblast and
reformat.pl are peers where they are found. Each figure comes from a process of its own, and a ratio
is the peer's time over ours.
"""

import argparse
import os
import re
import tempfile
from pathlib import Path

import calls
import commands
import jobs
import language
import networks
from chains import Chain, made_up_chain, real_chains
from timing import HERE

PARTS = ["commands", "calls", "jobs", "networks", "language"]
SIZES = [(30, 1), (127, 1000), (97, 100_000), (301, 10_000), (1000, 500)]


def size(text: str) -> tuple[int, int]:
    length, depth = map(int, text.split("x"))
    return length, depth


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    add("--programs", type=Path, default=HERE / "../../build/bin", metavar="FOLDER")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--peers", type=Path, nargs="+", default=[], metavar="FOLDER", help="searched before PATH")
    add("--patience", type=float, default=20, help="seconds after which a command's peer stops")
    add("--chains", type=Path, metavar="MANIFEST", help="two of these real chains are timed too")
    add("--sizes", type=size, nargs="*", default=SIZES, metavar="LxROWS", help="made-up chains")
    add("--works", nargs="+", help="only these commands or networks' works")
    networks.add_options(parser.add_argument_group("networks"))
    language.add_options(parser.add_argument_group("language, with --device and --lengths"))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    options.programs = options.programs.resolve()
    return options


def chosen_chains(options: argparse.Namespace, folder: Path) -> list[Chain]:
    contactnet = options.programs / "contactnet"
    real = real_chains(options.chains, contactnet, folder) if options.chains else []
    return real + [made_up_chain(length, depth, folder) for length, depth in options.sizes]


def main() -> None:
    options = parse_options()
    folders = [str(folder.resolve()) for folder in options.peers]
    os.environ["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else 'CPU'}, {options.threads} threads")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for part in options.parts or PARTS:
            if part == "commands":
                commands.report(chosen_chains(options, folder), folder, options)
            elif part == "calls":
                calls.report(chosen_chains(options, folder), folder, options)
            elif part == "jobs":
                jobs.report(folder, options)
            elif part == "language":
                language.report(folder, options)
            else:
                networks.report(options)


if __name__ == "__main__":
    main()
