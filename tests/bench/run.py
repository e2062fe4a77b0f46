"""Times the programs and the library beside their peers, and prints Markdown tables.

    python tests/bench/run.py --chains corpus/test_*/manifest.tsv --pythons a/python b/python
    python tests/bench/run.py commands --sizes 300x10000 --works plmdca
    python tests/bench/run.py networks --device cuda

It needs NumPy. PyTorch with h5py, transformers, TensorFlow, ccmpred, freecontact, alnstats, psiblast
and reformat.pl are peers where they are found. Each figure comes from a process of its own, and a
ratio is the fastest peer's time over ours.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import calls
import commands
import jobs
import language
import networks
from chains import Chain, Corpus, made_up_chain
from timing import HERE

USUAL_PARTS = ["jobs", "many", "language", "networks", "commands"]
PARTS = [*USUAL_PARTS, "calls"]
SIZES = [(130, 500), (200, 6000)]
SLOW_SIZES = [(30, 1), (97, 100_000), (301, 10_000), (1000, 500)]


def size(text: str) -> tuple[int, int]:
    length, depth = map(int, text.split("x"))
    return length, depth


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all but the last")
    add("--programs", type=Path, default=HERE / "../../build/bin", metavar="FOLDER")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--pythons", nargs="+", default=[sys.executable], help="each with a build of PyTorch")
    add("--peers", type=Path, nargs="+", default=[], metavar="FOLDER", help="searched before PATH")
    add("--patience", type=float, default=15, help="seconds after which a command's peer stops")
    add("--chains", type=Path, nargs="+", default=[], metavar="MANIFEST", help="of real targets")
    add("--sizes", type=size, nargs="*", metavar="LxROWS", help="made-up chains for the commands")
    add("--works", nargs="+", help="only these commands or networks' works")
    add("--sequences", type=int, default=100, help="in the manifest that is timed")
    add("--language-model", default="facebook/esm2_t33_650M_UR50D", metavar="MODEL")
    add("--slow", action="store_true", help="add the largest sizes, fine-tuning and AVX2 alone")
    networks.add_options(parser.add_argument_group("networks and the language model"))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    options.programs = options.programs.resolve()
    # Commands run in other folders. A link must stay one, or it would leave its environment.
    options.pythons = [os.path.abspath(shutil.which(name) or name) for name in options.pythons]
    return options


def chosen_chains(corpus: Corpus, options: argparse.Namespace) -> list[Chain]:
    real = [corpus.family(*size) for size in SIZES] if options.sizes is None else []
    made_up = options.sizes or (SLOW_SIZES if options.slow else [])
    return real + [made_up_chain(length, depth, corpus.folder) for length, depth in made_up]


def main() -> None:
    options = parse_options()
    folders = [str(folder.resolve()) for folder in options.peers]
    os.environ["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else 'CPU'}, {options.threads} threads")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        corpus = Corpus(options.chains, options.programs / "contactnet", folder)
        for part in options.parts or USUAL_PARTS:
            start = time.perf_counter()
            if part == "jobs":
                jobs.report_single(corpus, folder, options)
            elif part == "many":
                jobs.report_many(corpus, folder, options)
            elif part == "language":
                language.report(folder, options)
            elif part == "networks":
                networks.report(options)
            elif part == "commands":
                commands.report(chosen_chains(corpus, options), folder, options)
            else:
                calls.report(chosen_chains(corpus, options), folder, options)
            print(f"{part} took {time.perf_counter() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
