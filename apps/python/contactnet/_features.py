"""`contactnet features` and `contactnet couplings`.

Each function takes whatever read_alignment does, and `device` and `threads` as Scorer does.
"""

from typing import Literal, NamedTuple, Unpack

from . import _core
from ._alignments import AlignmentLike, read_alignment, required_query
from ._evidence import Evidence
from ._inputs import Floats, Path, Reading
from ._maps import ContactMap
from ._messages import InputError


class Properties(NamedTuple):
    """L x 3 chances each: of helix, strand and coil, and of buried, medium and exposed."""

    secondary_structure: Floats
    accessibility: Floats


def couplings(
    msa: AlignmentLike | None = None,
    method: Literal["plmdca", "mfdca", "precision", "mi", "mi-apc", "esm2"] | None = None,
    *,
    sequence: Path | None = None,
    language_model: Path | None = None,
    exact: bool = False,
    device: str = "auto",
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> ContactMap:
    """A map from an alignment's covariation, or with "esm2" from a language model's contact head.

    The default method is "plmdca", or "esm2" given a sequence or a language model. `exact` runs
    that model in float32 throughout. The L x L array is the result's `matrix`.
    """
    alignment = required_query(msa, sequence, reading)
    if method is None:
        method = "esm2" if alignment._is_sequence or language_model else "plmdca"
    if method != "esm2" and (language_model or exact):
        raise InputError(f"language_model and exact go with the method esm2, not {method}")
    if language_model is None and isinstance(alignment, Evidence):
        language_model = alignment.language_model
    where = _core.Where(device, threads)
    core, remarks = _core.couplings(alignment._core, where, method, language_model or "esm2", exact)
    return ContactMap(core, method, remarks)


def potential(
    msa: AlignmentLike, *, device: str = "auto", threads: int | None = None
) -> ContactMap:
    """The mean contact energy of the residue pairs at each two columns."""
    core, remarks = _core.potential(read_alignment(msa)._core, _core.Where(device, threads))
    return ContactMap(core, "potential", remarks)


def weights(msa: AlignmentLike, *, device: str = "auto", threads: int | None = None) -> Floats:
    """For each row, 1 / (the rows that agree with it in more than 80% of the columns)."""
    return _core.weights(read_alignment(msa)._core, _core.Where(device, threads))


def neff(msa: AlignmentLike, *, device: str = "auto", threads: int | None = None) -> float:
    """The effective number of sequences, as results report it. Gaps in both rows do not count."""
    return _core.neff(read_alignment(msa)._core, _core.Where(device, threads))


def pssm(msa: AlignmentLike, *, device: str = "auto", threads: int | None = None) -> Floats:
    """L x 20 log-odds on PSI-BLAST's scale, in the order of STATE_LETTERS without the gap."""
    return _core.pssm(read_alignment(msa)._core, _core.Where(device, threads))


def precision_matrix(
    msa: AlignmentLike, *, device: str = "auto", threads: int | None = None
) -> Floats:
    """ResPRE's 441 x L x L precision matrix. Channel 21 a + b at (i, j) is the entry [ia, jb]."""
    return _core.precision(read_alignment(msa)._core, _core.Where(device, threads))


def properties(
    msa: AlignmentLike,
    *,
    model: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Properties:
    """Predicts secondary structure and accessibility, with an RCMPM's file or the shipped one."""
    where = _core.Where(device, threads)
    return Properties(*_core.properties(read_alignment(msa)._core, where, model or ""))
