"""The benchmark's inputs: made-up chains of any size, and real ones from a manifest."""

import csv
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from timing import HERE, Command


@dataclass(frozen=True)
class Chain:
    name: str
    length: int
    depth: int
    # One row a line, which every peer reads.
    msa: Path
    native: Path

    def label(self) -> str:
        return f"{self.name} {self.length} x {self.depth:,}".strip()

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
    return Chain("", length, depth, msa, msa.with_suffix(".pdb"))


def real_chains(manifest: Path, contactnet: Path, folder: Path) -> list[Chain]:
    """The manifest's median and largest alignment, by the size of the file."""
    rows = list(csv.DictReader(manifest.read_text().splitlines(), delimiter="\t"))
    rows.sort(key=lambda row: (manifest.parent / row["msa"]).stat().st_size)
    chains = []
    for row in rows[len(rows) // 2], rows[-1]:
        msa = folder / f"{row['id']}.aln"
        convert: Command = [contactnet, "convert", manifest.parent / row["msa"], "-o", msa]
        subprocess.run(convert, check=True, capture_output=True)
        lines = msa.read_text().split()
        native = (manifest.parent / row["native"]).resolve()
        chains.append(Chain(row["id"], len(lines[0]), len(lines), msa, native))
    return list(dict.fromkeys(chains))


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
