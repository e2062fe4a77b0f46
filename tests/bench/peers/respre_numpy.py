"""ResPRE's precision matrix in NumPy: respre_numpy.py ALIGNMENT.aln OUT.npy.

Any other name for the output gets the rows' weights.
Identities and pair counts are single matrix products, which is NumPy at its fastest.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LETTERS = b"-ACDEFGHIKLMNPQRSTVWY"
STATES = len(LETTERS)
ROWS_AT_ONCE = 2048


def read_one_hot(path: Path) -> NDArray[np.float32]:
    codes = np.zeros(256, np.uint8)
    codes[list(LETTERS)] = range(STATES)
    states = codes[[np.frombuffer(row, np.uint8) for row in path.read_bytes().split()]]
    one_hot: NDArray[np.float32] = np.eye(STATES, dtype=np.float32)[states]
    return one_hot.reshape(len(states), -1)


def row_weights(rows: NDArray[np.float32]) -> NDArray[np.float64]:
    length = rows.shape[1] // STATES
    neighbours = [
        (rows[first : first + ROWS_AT_ONCE] @ rows.T > length * 8 // 10).sum(axis=1)
        for first in range(0, len(rows), ROWS_AT_ONCE)
    ]
    return np.asarray(1 / np.concatenate(neighbours))


def precision(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    length = rows.shape[1] // STATES
    weights = row_weights(rows)
    total = weights.sum() + STATES
    scaled = rows * np.sqrt(weights, dtype=np.float32)[:, None]
    counts = (scaled.T @ scaled).astype(np.float64)
    single = (counts.diagonal() + 1) / total
    covariance = (counts + 1 / STATES) / total - np.outer(single, single)
    columns = np.arange(length)
    covariance.reshape(length, STATES, length, STATES)[columns, :, columns, :] = 0
    np.fill_diagonal(covariance, single * (1 - single))

    values, vectors = np.linalg.eigh(covariance)
    values = np.maximum(values, 0)
    vectors *= np.sqrt(2 / (values + np.sqrt(values**2 + 8 * np.exp(-6))))
    blocks = (vectors @ vectors.T).reshape(length, STATES, length, STATES)
    return np.asarray(blocks.transpose(1, 3, 0, 2).reshape(-1, length, length), np.float32)


if __name__ == "__main__":
    one_hot_rows = read_one_hot(Path(sys.argv[1]))
    if sys.argv[2].endswith(".npy"):
        np.save(sys.argv[2], precision(one_hot_rows))
    else:
        np.savetxt(sys.argv[2], row_weights(one_hot_rows))
