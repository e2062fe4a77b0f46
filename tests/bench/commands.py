"""Each subcommand on each chain, from file to file, beside the programs that it replaces."""

import argparse
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from chains import Chain
from timing import HERE, Run, best_run, figure, print_grid, run_once


@dataclass(frozen=True)
class Work:
    """Our command, and the peers that together do the same or less."""

    name: str
    ours: str
    peers: tuple[str, ...] = ()


PEERS = {
    "NumPy weights": "respre_numpy.py {msa} peer.txt",
    "ResPRE": "respre_numpy.py {msa} peer.npy",
    "NumPy evaluation": "evaluate_numpy.py {map} {native} {length}",
    "CCMpred": "ccmpred -t {threads} {msa} peer.mat",
    "FreeContact": "freecontact -a {threads} -f {msa}",
    "alnstats": "alnstats {msa} peer.single peer.pair",
    "reformat.pl": "reformat.pl a3m fas family.a3m peer.fasta",
    "PSI-BLAST": "psiblast -in_msa family.fasta -subject query.fasta -out_ascii_pssm peer.pssm",
}
FEATURES = "contactnet features --msa {msa} --kind"
COUPLINGS = "contactnet couplings --msa {msa} -o out.mat --method"
WORKS = [
    Work("inspect", "contactnet inspect {msa}"),
    Work("convert an alignment", "contactnet convert family.a3m -o out.fasta", ("reformat.pl",)),
    Work("convert a map", "contactnet convert full.rr -o out.mat"),
    Work(
        "evaluate",
        "contactnet evaluate --contacts full.rr --native {native}",
        ("NumPy evaluation",),
    ),
    Work("plot", "contactnet plot --contacts full.rr --native {native} -o out.svg"),
    Work("weights", f"{FEATURES} weights -o out.txt", ("NumPy weights",)),
    Work("pssm", f"{FEATURES} pssm -o out.pssm", ("PSI-BLAST",)),
    Work("properties", f"{FEATURES} properties -o out.tsv"),
    Work("precision", f"{FEATURES} precision -o out.npy", ("ResPRE",)),
    Work("mi and potential", f"{COUPLINGS} mi-apc --potential energy.mat", ("alnstats",)),
    Work("mfdca", f"{COUPLINGS} mfdca", ("FreeContact",)),
    Work("plmdca", f"{COUPLINGS} plmdca", ("CCMpred",)),
    Work("score", "infer score --msa {msa} --contacts full.rr", ("ResPRE",)),
    Work("refine", "infer refine --msa {msa} -o out.rr", ("CCMpred", "alnstats")),
]


class Workplace:
    """A folder that holds one chain in the forms that the commands read."""

    def __init__(self, chain: Chain, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options = folder, options
        self.names = {"msa": chain.msa, "native": chain.native, "length": chain.length}
        self.names |= {"map": "full.rr", "threads": options.threads}
        self.peer_runs: dict[str, Run | None] = {}
        for line in "convert {msa} -o family.fasta", "couplings --msa {msa} --method mi -o full.rr":
            run_once(self.our_command(f"contactnet {line}"), folder, options.threads)
        shutil.copy(folder / "family.fasta", folder / "family.a3m")
        with chain.msa.open() as rows:
            (folder / "query.fasta").write_text(f">query\n{rows.readline()}")

    def words(self, line: str) -> list[str]:
        return [word.format_map(self.names) for word in line.split()]

    def our_command(self, line: str) -> list[str]:
        program, *rest = self.words(line)
        common = ["--device", "cpu", "--threads", str(self.options.threads), "--json", "--quiet"]
        return [str(self.options.programs / program), *rest, *common]

    def ours(self, work: Work) -> Run:
        return best_run(self.our_command(work.ours), self.folder, self.options.threads)

    def peer(self, name: str) -> Run | None:
        """None if it is not installed. Each runs once, however many works it is the peer of."""
        if name not in self.peer_runs:
            program, *rest = self.words(PEERS[name])
            if program.endswith(".py"):
                command = [sys.executable, str(HERE / "peers" / program), *rest]
            elif found := shutil.which(program):
                command = [found, *rest]
            else:
                return None
            limit = self.options.patience
            self.peer_runs[name] = best_run(command, self.folder, self.options.threads, limit)
        return self.peer_runs[name]


def cost_cell(run: Run) -> str:
    stages = run.report().get("seconds")
    network = f" ({figure(stages['network'])})" if isinstance(stages, dict) else ""
    return f"{figure(run.seconds)}{network}, {run.megabytes:,.0f}"


def peer_cell(work: Work, ours: Run, place: Workplace) -> str:
    # A peer that is stopped so soon would show nothing.
    if not work.peers or 3 * ours.seconds > place.options.patience:
        return ""
    try:
        runs = [run for name in work.peers if (run := place.peer(name))]
    except subprocess.CalledProcessError:
        return "fails"
    if len(runs) < len(work.peers):
        return ""
    seconds = sum(run.seconds for run in runs)
    bound = "" if all(run.finished for run in runs) else ">"
    return f"{bound}{figure(seconds)}, **{bound}{figure(seconds / ours.seconds)}**"


def report(chains: list[Chain], folder: Path, options: argparse.Namespace) -> None:
    works = [work for work in WORKS if not options.works or work.name.split()[0] in options.works]
    costs: dict[str, list[str]] = {}
    ratios: dict[str, list[str]] = {}
    for chain in chains:
        place = Workplace(chain, folder, options)
        for work in works:
            ours = place.ours(work)
            cost, ratio = cost_cell(ours), peer_cell(work, ours, place)
            print(f"{chain.label()}, {work.name}: {cost}; {ratio}", file=sys.stderr)
            costs.setdefault(work.name, []).append(cost)
            ratios.setdefault(f"{work.name}: {' + '.join(work.peers)}", []).append(ratio)
    labels = [chain.label() for chain in chains]
    print_grid("Commands: seconds (in the network), peak MB", labels, costs)
    print_grid("Their peers: seconds, **ratio**", labels, ratios)
