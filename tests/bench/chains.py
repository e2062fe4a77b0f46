"""The benchmark's inputs: made-up chains of any size, and real ones from manifests."""

import csv
import functools
import json
import math
import random
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from timing import HERE, Command


@dataclass(frozen=True)
class Chain:
    length: int
    depth: int
    msa: Path
    native: Path
    is_complex: bool = False
    models: tuple[Path, ...] = ()

    def size(self) -> str:
        return f"{self.length:,} x {self.depth:,}"

    def query(self) -> str:
        """For an alignment of one row a line."""
        with self.msa.open() as rows:
            return rows.readline().strip()

    def maps(self, count: int) -> list[Path]:
        return [write_map(self.msa.with_suffix(f".{k}.rr"), self.length, k) for k in range(count)]


def write_map(path: Path, length: int, seed: int) -> Path:
    """L pairs, at least 6 apart, in the columns of CASP RR."""
    source = random.Random(seed)
    pairs = {(1, length)}
    while len(pairs) < length:
        first = source.randint(1, length - 6)
        pairs.add((first, source.randint(first + 6, length)))
    path.write_text("".join(f"{i} {j} 0 8 {source.random():.4f}\n" for i, j in sorted(pairs)))
    return path


def made_up_chain(length: int, depth: int, folder: Path) -> Chain:
    msa = folder / f"{length}x{depth}.aln"
    if not msa.exists():
        # In a process of its own, since a child's peak memory starts from its parent's.
        script = HERE / "make_chain.py"
        subprocess.run([sys.executable, script, str(length), str(depth), msa], check=True)
    return Chain(length, depth, msa, msa.with_suffix(".pdb"))


def nearest(chains: list[Chain], length: int, depth: int) -> Chain | None:
    def distance(chain: Chain) -> float:
        return 3 * abs(math.log(chain.length / length)) + abs(math.log(chain.depth / depth))

    return min(chains, key=distance, default=None)


class Corpus:
    """Gives the manifests' target that is nearest a size."""

    def __init__(self, manifests: list[Path], contactnet: Path, folder: Path) -> None:
        self.manifests, self.contactnet, self.folder = manifests, contactnet, folder

    def run(self, *arguments: str | Path) -> bytes:
        command: Command = [self.contactnet, *arguments]
        return subprocess.run(command, check=True, capture_output=True).stdout

    @functools.cached_property
    def chains(self) -> list[Chain]:
        chains = []
        for manifest in self.manifests:
            home = manifest.resolve().parent
            for row in csv.DictReader(manifest.read_text().splitlines(), delimiter="\t"):
                msa, native = home / row["msa"], home / row["native"]
                found = json.loads(self.run("inspect", msa, "--json"))
                maps = [home / name for name in row.get("contacts", "").split(",")]
                models = tuple(path for path in maps if path.suffix in (".pdb", ".cif"))
                size = found["length"], found["depth"]
                chains.append(Chain(*size, msa, native, bool(found["chains"]), models))
        return chains

    def family(self, length: int, depth: int) -> Chain:
        """One row a line, which every peer reads. It is made up if no real one is given."""
        aligned = [chain for chain in self.chains if chain.depth > 1 and not chain.is_complex]
        chain = nearest(aligned, length, depth)
        if chain is None:
            return made_up_chain(length, depth, self.folder)
        msa = self.folder / f"{chain.msa.stem}.aln"
        self.run("convert", chain.msa, "-o", msa)
        return replace(chain, msa=msa)

    def models(self, length: int) -> Chain | None:
        return nearest([chain for chain in self.chains if chain.models], length, 1)

    def complex(self, length: int, depth: int) -> Chain | None:
        return nearest([chain for chain in self.chains if chain.is_complex], length, depth)


def write_manifest(folder: Path, lengths: list[int], depth: int, maps: int) -> Path:
    """Made-up chains, with all that scoring, refining and training read."""
    lines = ["id\tmsa\tnative\tss_labels\tacc_labels\tcontacts"]
    for number, length in enumerate(lengths):
        chain = made_up_chain(length, depth, folder)
        files = [chain.msa.with_suffix(kind).name for kind in (".aln", ".pdb", ".ss3", ".acc")]
        names = ",".join(path.name for path in chain.maps(maps))
        lines.append("\t".join([f"chain{number}", *files, names]))
    manifest = folder / "manifest.tsv"
    manifest.write_text("\n".join(lines) + "\n")
    return manifest
