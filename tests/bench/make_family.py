"""A made-up alignment, one row a line: make_family.py LENGTH DEPTH OUT.aln."""

import sys
from pathlib import Path

import numpy as np


def family(length: int, depth: int) -> bytes:
    """Each row is a changed copy of an earlier one, and each column has its own preferences."""
    random = np.random.default_rng([length, depth])
    letters = np.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", np.uint8)
    preferences = random.dirichlet(np.full(len(letters), 0.3), length)
    rows = np.array([random.choice(letters, depth, p=column) for column in preferences]).T
    for index in range(1, depth):
        kept = random.random(length) > random.uniform(0.02, 0.5)
        rows[index, kept] = rows[random.integers(index), kept]
    for row in rows[1::4]:
        row[: random.integers(length // 4 + 1)] = ord("-")
    return b"".join(row.tobytes() + b"\n" for row in rows)


if __name__ == "__main__":
    Path(sys.argv[3]).write_bytes(family(int(sys.argv[1]), int(sys.argv[2])))
