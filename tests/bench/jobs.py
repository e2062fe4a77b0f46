"""Whole jobs: start-up, many maps, many targets, the paper's model, and training."""

import argparse
import csv
import importlib.util
import os
import shutil
import sys
from pathlib import Path

from chains import made_up_chain, write_manifest
from timing import HERE, Command, Run, best_run, figure, print_header, print_row, run_once

PAPER_MODEL = "paper.h5"


class Jobs:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.programs, self.threads = folder, options.programs, options.threads
        save = [self.programs / "bench_network", "save-rrqnet", f"--file={PAPER_MODEL}"]
        run_once(save, folder, self.threads)

    def run(self, program: str, *arguments: str | Path, threads: int = 0) -> Run:
        threads = threads or self.threads
        command: Command = [self.programs / program, *arguments, f"--threads={threads}", "--quiet"]
        return best_run(command, self.folder, threads)

    def once(self, program: str, *arguments: str | Path) -> Run:
        """For a command that would skip its work the second time."""
        flags = ["--device=cpu", f"--threads={self.threads}", "--quiet"]
        return run_once([self.programs / program, *arguments, *flags], self.folder, self.threads)

    def score(self, length: int, maps: int, *flags: str, threads: int = 0) -> Run:
        chain = made_up_chain(length, 1000, self.folder)
        files: Command = ["--msa", chain.msa, "--contacts", *chain.maps(maps)]
        return self.run("infer", "score", *files, "--device=cpu", *flags, threads=threads)

    def start_up(self) -> None:
        empty = best_run(["true"], self.folder, 1)
        chain = made_up_chain(40, 200, self.folder)
        files: Command = ["--msa", chain.msa, "--contacts", *chain.maps(1)]
        for name, run in (
            ("inspect", self.run("contactnet", "inspect", chain.msa)),
            ("score", self.run("infer", "score", *files)),
        ):
            excess = f"{figure(run.seconds - empty.seconds)} s over an empty process"
            print_job(f"{name}, {chain.label()}, device auto", run, excess)

    def many_maps(self) -> None:
        for name, flags in ("shipped", []), ("55/40", ["-m", PAPER_MODEL]):
            runs = {maps: self.score(116, maps, *flags) for maps in (1, 7, 50)}
            print_job(f"score, {name}, 116 x 1,000", runs[1], self.peer(runs[1]) if flags else "")
            for maps in 7, 50:
                share = f"{figure(runs[maps].seconds / runs[1].seconds)} times one map"
                print_job(f"&emsp;{maps} maps", runs[maps], share)

    def peer(self, ours: Run) -> str:
        if not importlib.util.find_spec("tensorflow"):
            return ""
        os.environ.update(CUDA_VISIBLE_DEVICES="")
        chain = made_up_chain(116, 1000, self.folder)
        script: Command = [sys.executable, HERE / "peers" / "tensorflow_peer.py", "peer.keras"]
        run_once(script, self.folder, self.threads)
        run = best_run([*script, chain.msa, *chain.maps(1)], self.folder, self.threads)
        return f"TensorFlow {figure(run.seconds)} s: **{figure(run.seconds / ours.seconds)}**"

    def thread_gain(self) -> None:
        chain = made_up_chain(257, 1000, self.folder)
        refine: Command = ["refine", "--msa", chain.msa, "-o", "out.rr", "--device=cpu"]
        for name, timed in (
            ("score, 55/40", lambda n: self.score(257, 1, "-m", PAPER_MODEL, threads=n)),
            ("score, shipped", lambda n: self.score(257, 1, threads=n)),
            ("refine", lambda n: self.run("infer", *refine, threads=n)),
        ):
            # In turns, so that a slow spell of the machine falls on both.
            rounds = [(timed(1), timed(self.threads)) for _ in range(3)]
            one, several = (min(runs) for runs in zip(*rounds, strict=True))
            gain = f"{one.seconds / several.seconds:.2f} times as fast as one thread"
            print_job(f"{name}, {chain.label()}", several, gain)

    def many_targets(self) -> None:
        lengths = list(range(53, 213, 8))
        manifest = write_manifest(self.folder, lengths, 500, 7)
        for command in "score", "refine":
            run = self.once("infer", command, "--manifest", manifest, "-o", command)
            print_job(f"{command}, a manifest of {len(lengths)} chains", run, "")
        for model in "rrqnet", "rcmpm":
            self.train(model, manifest)

    def train(self, model: str, manifest: Path) -> None:
        """The compact models' settings. The first epoch follows the making of the features."""
        settings = [f"data.train={manifest}", f"data.valid={manifest}", "data.cache=cache"]
        settings += [f"output={model}", "training.epochs=3"]
        config = HERE.parents[1] / "train" / "configs" / f"{model}.yaml"
        run = self.once(f"train_{model}", config, "--set", *settings)
        log = (self.folder / model / "metrics.tsv").read_text().splitlines()
        last = list(csv.DictReader(log, delimiter="\t"))[-1]
        waiting = 100 * float(last["seconds_waiting"]) / float(last["seconds"])
        print_job(f"train_{model}, 3 epochs of them", run, f"{waiting:.0f}% waiting for data")
        shutil.rmtree(self.folder / "cache")


def print_job(name: str, run: Run, comparison: str) -> None:
    print_row(name, figure(run.seconds), f"{run.megabytes:,.0f}", comparison)


def report(folder: Path, options: argparse.Namespace) -> None:
    print_header("Jobs", "", "seconds", "peak MB", "")
    jobs = Jobs(folder, options)
    jobs.start_up()
    jobs.many_maps()
    jobs.thread_gain()
    jobs.many_targets()
