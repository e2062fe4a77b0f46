"""CASP's precisions in NumPy: evaluate_numpy.py MAP.rr NATIVE.pdb LENGTH.

The structure must be numbered along the query, so this does less than `contactnet evaluate`.
"""

import sys
from pathlib import Path

import numpy as np


def main() -> None:
    length = int(sys.argv[3])
    positions = np.full((length + 1, 3), np.nan)
    for line in Path(sys.argv[2]).read_text().splitlines():
        if line.startswith("ATOM") and line[13:16] == ("CA " if line[17:20] == "GLY" else "CB "):
            positions[int(line[22:26])] = [float(line[k : k + 8]) for k in (30, 38, 46)]
    rows = [line for line in Path(sys.argv[1]).read_text().splitlines() if line[:1].isdigit()]
    pairs = np.loadtxt(rows, usecols=(0, 1, 4))
    i, j = pairs[np.argsort(-pairs[:, 2]), :2].astype(int).T
    distances = np.linalg.norm(positions[i] - positions[j], axis=1)
    for least, most in (6, 11), (12, 23), (24, length), (6, length):
        ranked = distances[(j - i >= least) & (j - i <= most) & ~np.isnan(distances)]
        print([np.mean(ranked[: length // share] < 8) for share in (10, 5, 2, 1)])


if __name__ == "__main__":
    main()
