"""Values for each residue: PSSMs, secondary structure and accessibility."""

from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _core
from ._alignments import AlignmentLike, query_from, required_query
from ._inputs import Floats, Path, floats_of, is_path
from ._maps import query_of

Kind: TypeAlias = Literal["pssm", "ss", "acc"]


def read_profile(
    path: Path, kind: Kind, msa: AlignmentLike | None = None, *, sequence: Path | None = None
) -> Floats:
    """Reads a PSI-BLAST, PSIPRED, RaptorX-Property, solv or SCRATCH file, and checks it against a query.

    A "pssm" is L x 20; "ss" is L x 3 for helix, strand and coil; "acc" is L x 3 for buried, medium
    and exposed.
    """
    return _core.read_profile(path, kind, query_of(query_from(msa, sequence, {})))


def write_profile(
    path: Path,
    kind: Kind,
    values: ArrayLike,
    msa: AlignmentLike | None = None,
    *,
    sequence: Path | None = None,
) -> None:
    """Writes a query's profile: a "pssm" in PSI-BLAST's layout, the others in RaptorX-Property's."""
    query = required_query(msa, sequence, {})._query
    _core.write_profile(path, kind, floats_of(values, kind), query)


def profile_along(
    profile: Path | ArrayLike | None, kind: Kind, query: _core.Query
) -> Floats | None:
    if profile is None:
        return None
    return (
        _core.read_profile(profile, kind, query) if is_path(profile) else floats_of(profile, kind)
    )
