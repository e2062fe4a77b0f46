"""Whole commands with the shipped weights: each kind of evidence, and many things at once."""

import argparse
import csv
import os
import random
from pathlib import Path

from chains import Chain, Corpus, made_up_chain, write_manifest
from pytorch import pythons_with
from timing import HERE, Command, Run, best_run, figure, print_header, print_row, run_once

# Residues, and rows where there is an alignment.
SMALL, LARGE = (130, 500), (500, 2000)


class Jobs:
    def __init__(self, corpus: Corpus, folder: Path, options: argparse.Namespace) -> None:
        self.corpus, self.folder, self.options = corpus, folder, options
        self.language = f"--language-model={options.language_model}"

    def command(self, program: str, *arguments: str | Path, threads: int = 0) -> Command:
        flags = ["--device=cpu", f"--threads={threads or self.options.threads}", "--quiet"]
        return [self.options.programs / program, *arguments, *flags]

    def best(self, command: Command) -> Run:
        return best_run(command, self.folder, self.options.threads)

    def once(self, command: Command) -> Run:
        return run_once(command, self.folder, self.options.threads)

    def refine(self, *arguments: str | Path, threads: int = 0) -> Command:
        return self.command("infer", "refine", "-o", "out.rr", *arguments, threads=threads)

    def score(self, *arguments: str | Path) -> Command:
        return self.command("infer", "score", *arguments)

    def single_targets(self, length: int, depth: int) -> dict[str, tuple[str, Command]]:
        """Each job's input in words, and its command."""
        chain = self.corpus.family(length, depth)
        msa: Command = ["--msa", chain.msa]
        size = chain.size()
        jobs = {
            "refine an alignment": (size, self.refine(*msa)),
            "refine a sequence": (
                str(chain.length),
                self.refine(f"--sequence={chain.query()}", self.language),
            ),
            "refine both": (size, self.refine(*msa, self.language)),
            "score a map": (size, self.score(*msa, "--contacts", *chain.maps(1))),
        }
        if models := self.corpus.models(length):
            jobs["score models"] = (
                f"{len(models.models)} of {models.length}",
                self.score(self.language, "--contacts", *models.models),
            )
        if pair := self.corpus.complex(length, depth):
            jobs["refine two chains"] = (pair.size(), self.refine("--msa", pair.msa))
        for python in pythons_with(self.options, "contactnet")[:1]:
            call = f"refine({str(chain.msa)!r}, device='cpu', threads={self.options.threads})"
            code = f"import contactnet; contactnet.{call}"
            jobs["refine an alignment in Python"] = (size, [python, "-c", code])
        return jobs

    def refine_then_score(self, chain: Chain) -> None:
        evidence: Command = ["--msa", chain.msa, self.language]
        apart = [
            self.best(self.refine(*evidence)),
            self.best(self.score(*evidence, "-r", "out.rr")),
        ]
        together = self.best(self.refine(*evidence, "--score"))
        share = together.seconds / sum(run.seconds for run in apart)
        print_job(
            f"`refine --score` on both, {chain.size()}", together, f"{share:.0%} of two commands"
        )

    def many_maps(self, chain: Chain) -> None:
        one, many = (
            self.best(self.score("--msa", chain.msa, "--contacts", *chain.maps(count)))
            for count in (1, 50)
        )
        times = figure(many.seconds / one.seconds)
        print_job(f"score 50 maps, {chain.size()}", many, f"{times} times one map")

    def one_thread(self, chain: Chain) -> None:
        one, all_ = (self.best(self.refine("--msa", chain.msa, threads=n)) for n in (1, 0))
        times = f"{figure(one.seconds / all_.seconds)} times {self.options.threads} threads"
        print_job(f"refine on one thread, {chain.size()}", one, times)

    def many_sequences(self, count: int, letters: str) -> None:
        """Stretches of 50 to 95 letters. Each ten in a row have the same ten lengths."""
        source = random.Random(1)
        records = []
        for number in range(count):
            length = 50 + 5 * (7 * number % 10)
            first = source.randrange(len(letters) - length)
            records.append(f">s{number}\n{letters[first : first + length]}\n")
        runs = {}
        for name, taken in ("ten", 10), ("all", count):
            (self.folder / f"{name}.fasta").write_text("".join(records[:taken]))
            flags = ["--manifest", f"{name}.fasta", "-o", name, self.language]
            runs[name] = self.once(self.command("infer", "refine", *flags))
        flags = ["warm-targets", "--file=ten.fasta", "--seconds=0", self.language]
        warm = self.once(self.command("bench_network", *flags)).report()["seconds"]
        rate = f"{warm * count / runs['all'].seconds:.0%} of the warm rate"
        memory = f"ten take {figure(runs['ten'].megabytes)} MB"
        print_job(f"refine {count:,} sequences of 50 to 95", runs["all"], f"{rate}; {memory}")

    def longest_chain(self) -> None:
        chain = made_up_chain(2500, 500, self.folder)
        run = self.once(self.refine("--msa", chain.msa, self.language, "--score"))
        print_job(f"`refine --score` on both, {chain.size()}", run, "")

    def paper_model(self) -> None:
        chain = made_up_chain(116, 1000, self.folder)
        self.once(self.command("bench_network", "save-rrqnet", "--file=paper.h5"))
        ours = self.best(self.score("-m", "paper.h5", "--msa", chain.msa, "-r", *chain.maps(1)))
        comparison = ""
        for python in pythons_with(self.options, "tensorflow")[:1]:
            os.environ.update(CUDA_VISIBLE_DEVICES="")
            script: Command = [python, HERE / "peers" / "tensorflow_peer.py", "peer.keras"]
            self.once(script)
            peer = self.best([*script, chain.msa, *chain.maps(1)])
            comparison = f"TensorFlow takes {ours.ratio(peer.seconds)} times as long"
        print_job(f"score with rrQNet 55/40, {chain.size()}", ours, comparison)

    def fine_tuning(self, model: str) -> None:
        lengths = list(range(53, 213, 16))
        manifest = write_manifest(self.folder, lengths, 500, 1)
        (self.folder / "tune.yaml").write_text(
            f"data: {{train: {manifest}, valid: {manifest}}}\noutput: {model}\n"
            "start_from: shipped\ntraining: {epochs: 2}\n"
        )
        run = self.once(self.command(f"train_{model}", "tune.yaml"))
        log = (self.folder / model / "metrics.tsv").read_text().splitlines()
        last = list(csv.DictReader(log, delimiter="\t"))[-1]
        waiting = f"{float(last['seconds_waiting']) / float(last['seconds']):.0%} waiting for data"
        print_job(f"`train_{model}`, 2 epochs of {len(lengths)} chains", run, waiting)


def print_job(name: str, run: Run, comparison: str) -> None:
    print_row(name, *run.cells(), comparison)


def report_single(corpus: Corpus, folder: Path, options: argparse.Namespace) -> None:
    jobs = Jobs(corpus, folder, options)
    small, large = jobs.single_targets(*SMALL), jobs.single_targets(*LARGE)
    # The language model's first run reads its weights from the disk.
    jobs.once(small["refine a sequence"][1])
    print_header("Jobs", "job", "small", "seconds", "MB", "large", "seconds", "MB")
    for name in small:
        cells = []
        for size, command in small[name], large[name]:
            cells += [size, *jobs.best(command).cells()]
        print_row(name, *cells)


def report_many(corpus: Corpus, folder: Path, options: argparse.Namespace) -> None:
    jobs = Jobs(corpus, folder, options)
    print_header("Many at once", "job", "seconds", "MB", "comparison")
    chain = corpus.family(250, 1000)
    jobs.refine_then_score(chain)
    jobs.many_maps(corpus.family(*SMALL))
    jobs.one_thread(chain)
    jobs.many_sequences(options.sequences, corpus.family(*LARGE).query())
    if options.slow:
        jobs.longest_chain()
        jobs.paper_model()
        for model in "rrqnet", "rcmpm":
            jobs.fine_tuning(model)
