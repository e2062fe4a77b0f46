"""Each of contactnet's commands on each chain, from file to file, beside the programs that it replaces."""

import argparse
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from chains import Chain
from timing import HERE, Run, best_run, figure, print_header, print_row, run_once


@dataclass(frozen=True)
class Work:
    """Our command, and a peer that does the same or less."""

    name: str
    ours: str
    peer: str = ""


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
    Work("convert an alignment", "contactnet convert family.a3m -o out.fasta", "reformat.pl"),
    Work("convert a map", "contactnet convert full.rr -o out.mat"),
    Work(
        "evaluate",
        "contactnet evaluate --contacts full.rr --native {native}",
        "NumPy evaluation",
    ),
    Work("plot", "contactnet plot --contacts full.rr --native {native} -o out.svg"),
    Work("weights", f"{FEATURES} weights -o out.txt", "NumPy weights"),
    Work("pssm", f"{FEATURES} pssm -o out.pssm", "PSI-BLAST"),
    Work("properties", f"{FEATURES} properties -o out.tsv"),
    Work("precision", f"{FEATURES} precision -o out.npy", "ResPRE"),
    Work("mi and potential", f"{COUPLINGS} mi-apc --potential energy.mat", "alnstats"),
    Work("mfdca", f"{COUPLINGS} mfdca", "FreeContact"),
    Work("plmdca", f"{COUPLINGS} plmdca", "CCMpred"),
]


class Workplace:
    """A folder that holds one chain in the forms that the commands read."""

    def __init__(self, chain: Chain, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options = folder, options
        self.names = {"msa": chain.msa, "native": chain.native, "length": chain.length}
        self.names |= {"map": "full.rr", "threads": options.threads}
        for line in "convert {msa} -o family.fasta", "couplings --msa {msa} --method mi -o full.rr":
            run_once(self.our_command(f"contactnet {line}"), folder, options.threads)
        shutil.copy(folder / "family.fasta", folder / "family.a3m")
        (folder / "query.fasta").write_text(f">query\n{chain.query()}\n")

    def words(self, line: str) -> list[str]:
        return [word.format_map(self.names) for word in line.split()]

    def our_command(self, line: str) -> list[str]:
        program, *rest = self.words(line)
        common = ["--device", "cpu", "--threads", str(self.options.threads), "--json", "--quiet"]
        return [str(self.options.programs / program), *rest, *common]

    def ours(self, work: Work) -> Run:
        return best_run(self.our_command(work.ours), self.folder, self.options.threads)

    def peer_cell(self, name: str, ours: Run) -> str:
        # A peer that is stopped so soon would show nothing.
        if not name or 3 * ours.seconds > self.options.patience:
            return ""
        program, *rest = self.words(PEERS[name])
        if program.endswith(".py"):
            command = [sys.executable, str(HERE / "peers" / program), *rest]
        elif found := shutil.which(program):
            command = [found, *rest]
        else:
            return ""
        try:
            run = best_run(command, self.folder, self.options.threads, self.options.patience)
        except subprocess.CalledProcessError:
            return "fails"
        return ("" if run.finished else "over ") + ours.ratio(run.seconds)


def report(chains: list[Chain], folder: Path, options: argparse.Namespace) -> None:
    works = [work for work in WORKS if not options.works or work.name.split()[0] in options.works]
    rows = {work: [work.name, work.peer] for work in works}
    for chain in chains:
        place = Workplace(chain, folder, options)
        for work in works:
            ours = place.ours(work)
            rows[work] += [figure(ours.seconds), place.peer_cell(work.peer, ours)]
    columns = [name for chain in chains for name in (chain.size(), "ratio")]
    print_header("Features and files: seconds", "command", "peer", *columns)
    for cells in rows.values():
        print_row(*cells)
