"""A manifest of made-up families and contact maps, so that the benchmark needs no data."""

import random
from pathlib import Path

from features import alignment_file


def write_map(path: Path, length: int, seed: int) -> Path:
    """L pairs, at least 6 apart, in the columns of CASP RR."""
    source = random.Random(seed)
    pairs = {(1, length)}
    while len(pairs) < length:
        first = source.randint(1, length - 6)
        pairs.add((first, source.randint(first + 6, length)))
    path.write_text("".join(f"{i} {j} 0 8 {source.random():.4f}\n" for i, j in sorted(pairs)))
    return path


def write_manifest(folder: Path, lengths: list[int], depth: int, maps: int) -> Path:
    lines = ["id\tmsa\tcontacts"]
    for number, length in enumerate(lengths):
        msa = alignment_file(f"{length}x{depth}", folder)
        names = [write_map(folder / f"{number}.{k}.rr", length, k).name for k in range(maps)]
        lines.append(f"chain{number}\t{msa.name}\t{','.join(names)}")
    manifest = folder / "manifest.tsv"
    manifest.write_text("\n".join(lines) + "\n")
    return manifest
