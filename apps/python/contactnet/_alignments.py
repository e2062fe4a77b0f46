"""Alignments and sequences."""

import os
import re
from collections.abc import Sequence
from typing import IO, Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import Path, Reading, Source, is_path, reading_of, source_of
from ._messages import InputError


class OfQuery:
    """Something that lies along one chain, or two."""

    def __init__(self, query: _core.Query) -> None:
        self._query = query

    @property
    def length(self) -> int:
        """L, the number of positions."""
        return self._query.length

    @property
    def sequence(self) -> str:
        """A letter for each position, with nothing between chains; empty if unknown."""
        return self._query.sequence

    @property
    def chains(self) -> tuple[int, ...]:
        """Each chain's length. Arrays hold chain A, then B."""
        return tuple(self._query.chains) or (self.length,)

    def label(self, position: int) -> str:
        """A position as text names it: "12" for 11, and in a complex "B40" or the like."""
        return self._query.label(range(self.length)[position])

    def _residues(self) -> str:
        return " + ".join(map(str, self.chains)) + " residues"


class Alignment(OfQuery):
    """Sequences aligned to a query, from read_alignment, or the query alone, from read_sequence."""

    def __init__(self, core: _core.Alignment, name: str, *, is_sequence: bool = False) -> None:
        super().__init__(core.query)
        self._core = core
        self._is_sequence = is_sequence
        self.name = name

    @property
    def depth(self) -> int:
        """The number of rows."""
        return len(self.states)

    @property
    def states(self) -> NDArray[np.uint8]:
        """depth x L indices into STATE_LETTERS, the query's first. Read-only."""
        return self._core.states

    def write(self, path: Path) -> None:
        """Writes .aln, or aligned FASTA as .fasta, .a2m or .a3m."""
        self._core.write(path)

    def __repr__(self) -> str:
        return f"<Alignment {self.name}: {self._residues()}, depth {self.depth}>"


AlignmentLike: TypeAlias = Alignment | Path | bytes | IO[Any] | Sequence[str] | NDArray[Any]


def read_sequence(sequence: Path, **reading: Unpack[Reading]) -> Alignment:
    """A query without an alignment: letters, "AAA:BBB" for two chains, or FASTA, as text or a path."""
    if not isinstance(sequence, str | os.PathLike):
        raise TypeError(f"a sequence must be a str or a path, not {type(sequence).__name__}")
    # A path that looks like letters is still a path.
    given = sequence.strip() if isinstance(sequence, str) else os.path.join(".", sequence)
    return Alignment(_core.read_sequence(given, reading_of(reading)), "sequence", is_sequence=True)


def read_alignment(msa: AlignmentLike, **reading: Unpack[Reading]) -> Alignment:
    """Reads an alignment in any format that the commands read.

    `msa` is a path, an open file, a file's text or bytes, a list of aligned rows, or a depth x L
    array of letters or of indices into STATE_LETTERS. A str of capitals that names no file goes to
    read_sequence. `query`, `msa_chain` and `query_gaps` are as the commands' flags.
    """
    options = reading_of(reading)
    if isinstance(msa, Alignment):
        return msa
    if isinstance(msa, str) and re.fullmatch("[A-Z:]+", msa) and not os.path.exists(msa):
        return read_sequence(msa, **reading)
    if is_path(msa) or isinstance(msa, str | bytes | bytearray) or hasattr(msa, "read"):
        source = source_of(msa, "alignment")
    else:
        source = Source("alignment", text_of_rows(msa))
    return Alignment(_core.read_alignment(source.name, source.content, options), source.name)


def text_of_rows(rows: Any) -> bytes:
    if not (isinstance(rows, list | tuple) and all(isinstance(row, str) for row in rows)):
        array = np.asarray(rows)
        if array.dtype.kind in "iu" and array.ndim == 2:
            letters = np.frombuffer(_core.state_letters.encode(), "S1")
            if ((array < 0) | (array >= len(letters))).any():
                raise InputError(f"alignment: states must be from 0 to {len(letters) - 1}")
            array = letters[array]
        if array.dtype.kind not in "SU" or array.ndim not in (1, 2):
            found = (
                f"{array.dtype} of shape {list(array.shape)}" if array.ndim else type(rows).__name__
            )
            raise TypeError(f"an alignment must be a path, a file's text or its rows, not {found}")
        rows = [row.tobytes().decode().replace("\0", "") for row in array.astype("S")]
    return "".join(f">row{k}\n{row}\n" for k, row in enumerate(rows, 1)).encode(errors="replace")


def query_from(
    msa: AlignmentLike | None, sequence: Path | None, reading: Reading
) -> Alignment | None:
    if sequence is None:
        return None if msa is None else read_alignment(msa, **reading)
    if msa is not None:
        raise InputError("give msa or sequence, not both")
    return read_sequence(sequence, **reading)


def required_query(msa: AlignmentLike | None, sequence: Path | None, reading: Reading) -> Alignment:
    if (alignment := query_from(msa, sequence, reading)) is None:
        raise InputError("msa or sequence is required")
    return alignment
