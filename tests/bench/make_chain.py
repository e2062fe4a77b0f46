"""A made-up alignment, one row a line, and a fold for it: make_chain.py LENGTH DEPTH OUT.aln.

The structure goes to OUT.pdb, and labels for training to OUT.ss3 and OUT.acc.
"""

import sys
from pathlib import Path

import numpy as np

LETTERS = b"ACDEFGHIKLMNPQRSTVWY"
NAMES = "ALACYSASPGLUPHEGLYHISILELYSLEUMETASNPROGLNARGSERTHRVALTRPTYR"


def family(length: int, depth: int) -> bytes:
    """Each row is a changed copy of an earlier one, and each column has its own preferences."""
    random = np.random.default_rng([length, depth])
    letters = np.frombuffer(LETTERS, np.uint8)
    preferences = random.dirichlet(np.full(len(letters), 0.3), length)
    rows = np.array([random.choice(letters, depth, p=column) for column in preferences]).T
    for index in range(1, depth):
        kept = random.random(length) > random.uniform(0.02, 0.5)
        rows[index, kept] = rows[random.integers(index), kept]
    for row in rows[1::4]:
        row[: random.integers(length // 4 + 1)] = ord("-")
    return b"".join(row.tobytes() + b"\n" for row in rows)


def structure(query: bytes) -> str:
    """A random walk that is drawn back towards its start, so that it has contacts."""
    random = np.random.default_rng(len(query))
    position = np.zeros(3)
    lines: list[str] = []
    for number, letter in enumerate(query, 1):
        step = random.normal(size=3) - position / len(query) ** (2 / 3)
        position += 3.8 * step / np.linalg.norm(step)
        name = NAMES[3 * LETTERS.index(letter) :][:3]
        place = "".join(f"{value:8.3f}" for value in position)
        for atom in ["CA"] if name == "GLY" else ["CA", "CB"]:
            record = f"ATOM  {len(lines) + 1:5}  {atom}  {name} A{number:4}"
            lines.append(f"{record}    {place}  1.00  0.00           C\n")
    return "".join(lines)


def labels(query: bytes, states: str) -> str:
    """In RaptorX-Property's layout."""
    return "".join(
        f"{number:4} {letter:c} {states[letter % 3]} "
        + " ".join(f"{state == letter % 3:.3f}" for state in range(3))
        + "\n"
        for number, letter in enumerate(query, 1)
    )


def main() -> None:
    length, depth, path = int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
    rows = family(length, depth)
    path.write_bytes(rows)
    path.with_suffix(".pdb").write_text(structure(rows[:length]))
    path.with_suffix(".ss3").write_text(labels(rows[:length], "HEC"))
    path.with_suffix(".acc").write_text(labels(rows[:length], "BME"))


if __name__ == "__main__":
    main()
