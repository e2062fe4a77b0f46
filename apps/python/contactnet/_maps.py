"""Contact maps, and the true contacts that they are judged against."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import IO, Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._alignments import Alignment, AlignmentLike, OfQuery, query_from, required_query
from ._display import Drawn, Picture
from ._inputs import (
    Floats,
    Path,
    Reading,
    Top,
    floats_of,
    numbers_of,
    reading_of,
    selection_of,
    source_of,
)
from ._messages import InputError


class ContactMap(OfQuery, Drawn):
    """Scored pairs of positions, from read_map or a predictor. Higher scores are likelier contacts."""

    def __init__(self, core: _core.Map, name: str, remarks: Sequence[str] = ()) -> None:
        super().__init__(core.query)
        self._core = core
        self._remarks = list(remarks)
        self.name = name

    @staticmethod
    def from_pairs(
        pairs: ArrayLike,
        scores: ArrayLike | None = None,
        *,
        length: int | None = None,
        msa: AlignmentLike | None = None,
        sequence: Path | None = None,
    ) -> "ContactMap":
        """The map of N x 2 positions. Without N scores, they are all taken as contacts.

        Give the query, or else its length.
        """
        positions = numbers_of(pairs, "pairs", "an array of positions")
        with np.errstate(invalid="ignore"):
            whole = positions.astype(np.int32)
        if positions.shape[1:] != (2,) or not np.array_equal(whole, positions):
            raise InputError("pairs must be N x 2 whole numbers")
        if (alignment := query_from(msa, sequence, {})) is None and length is None:
            raise InputError("length, msa or sequence is required")
        query = alignment._query if alignment else _core.Query(length or 0)
        values = floats_of(np.ones(len(whole)) if scores is None else scores, "scores")
        return ContactMap(_core.map_from_pairs(whole, values, query), "pairs")

    @property
    def pairs(self) -> NDArray[np.int32]:
        """N x 2 positions, the lower first. Read-only."""
        return self._core.pairs

    @property
    def scores(self) -> Floats:
        """One for each of `pairs`. Read-only."""
        return self._core.scores

    @cached_property
    def matrix(self) -> Floats:
        """The scores, L x L and symmetric. An unlisted pair is 0, or below any negative score.

        Changing it does not change the map.
        """
        return self._core.matrix()

    @property
    def distances(self) -> Floats | None:
        """For a structure or distances: L x L angstroms, NaN where unknown. Read-only."""
        return self._core.distances

    @property
    def complete(self) -> bool:
        """Whether it claims that its pairs are the contacts, as a structure does, or only ranks."""
        return self._core.complete

    def top(
        self, count: Top = "L", *, min_separation: int | None = None, region: str | None = None
    ) -> "ContactMap":
        """The map of the best pairs, best first. They are 6 or more apart by default."""
        selected = self._core.select(selection_of(count, min_separation, region))
        return ContactMap(selected, self.name, self._remarks)

    def write(
        self,
        path: Path,
        *,
        top: Top | None = None,
        min_separation: int | None = None,
        region: str | None = None,
        format: str = "",
        target: str = "",
        author: str = "",
        structure: Path | None = None,
        chain: str = "",
    ) -> None:
        """Writes .rr, .mat, .npy, .tsv, .csv, .pml, .cxc, .cst or .tbl, as `contactnet convert` does.

        format="casp" makes a submission, with `target` and `author`. Scripts and restraints number
        residues as the PDB or mmCIF file `structure` does, if one is given.
        """
        core = (
            self._core if structure is None else self._core.numbered_as(self.name, structure, chain)
        )
        selection = selection_of(top, min_separation, region)
        core.write(path, _core.MapOutput(selection, format, target, author, self._remarks))

    def plot(
        self,
        native: "NativeLike | None" = None,
        *,
        chain: str = "",
        msa: AlignmentLike | None = None,
        rough: "MapLike | None" = None,
        title: str | None = None,
        top: Top | None = None,
        min_separation: int | None = None,
        region: str | None = None,
    ) -> Picture:
        """Draws the top L pairs, or all of a complete map's, as `contactnet plot` does.

        `native` adds the true contacts, `msa` the alignment's coverage, and `rough` a second map.
        """
        alignment = query_from(msa, None, {})
        drawn = map_along(self, alignment._query if alignment else self._query, "", {})
        options = plot_options(
            os.path.basename(self.name) if title is None else title,
            None if native is None else native_along(native, drawn._query, chain, drawn),
            alignment._core.coverage() if alignment else [],
        )
        beside = None if rough is None else map_along(rough, drawn._query, "rough map", {})._core
        return Picture(drawn._core.plot(selection_of(top, min_separation, region), options, beside))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.matrix, dtype) if copy else np.asarray(self.matrix, dtype)

    def __repr__(self) -> str:
        return f"<ContactMap {self.name}: {self._residues()}, {len(self.scores):,} pairs>"


class HasMap:
    """A result that serves as its `map` wherever one is wanted."""

    map: ContactMap


class Native:
    """The truth about a query's pairs, from read_native."""

    def __init__(self, core: _core.Native, name: str) -> None:
        self._core = core
        self.name = name

    @property
    def contacts(self) -> NDArray[np.bool_]:
        """L x L: whether a pair's C-beta atoms are under 8 angstroms apart."""
        return self._core.labels == 1

    @property
    def known(self) -> NDArray[np.bool_]:
        """L x L: whether that can be told, as it cannot for an unresolved residue."""
        return self._core.labels != 2

    @property
    def distances(self) -> Floats | None:
        """L x L angstroms, NaN where unknown; None for a list of contacts. Read-only."""
        return self._core.distances

    @property
    def chain(self) -> str:
        """The structure's chain, or its two with a comma between."""
        return self._core.chain

    def __repr__(self) -> str:
        return f"<Native {self.name}: {self._core.length} residues>"


MapLike: TypeAlias = ContactMap | HasMap | Path | bytes | IO[Any] | ArrayLike
NativeLike: TypeAlias = Native | ContactMap | Path | bytes | IO[Any] | ArrayLike


def read_map(
    contacts: MapLike,
    msa: AlignmentLike | None = None,
    *,
    sequence: Path | None = None,
    **reading: Unpack[Reading],
) -> ContactMap:
    """Reads a contact list, a matrix, a distogram or a structure, in any format of the commands.

    `contacts` is a path, an open file, a file's text or bytes, or an array, which is read as a .npy
    file would be: L x L scores or distances, or a distogram. With a query, the map is checked
    against it and numbered along it. `first_number`, `map_chain`, `columns` and `values` are as the
    commands' flags.
    """
    return map_along(contacts, query_of(query_from(msa, sequence, reading)), "map", reading)


def read_native(
    native: NativeLike,
    msa: AlignmentLike | None = None,
    *,
    sequence: Path | None = None,
    chain: str = "",
    **reading: Unpack[Reading],
) -> Native:
    """Reads a PDB or mmCIF file, or the true contacts or distances, along a query.

    `chain` is the structure's, or two as in "A,B"; by default, the best match.
    """
    return native_along(native, required_query(msa, sequence, reading)._query, chain)


def query_of(alignment: Alignment | None) -> _core.Query:
    return alignment._query if alignment else _core.Query(0)


def map_along(contacts: MapLike, query: _core.Query, name: str, reading: Reading) -> ContactMap:
    """`name` serves for a map that has none."""
    options = reading_of(reading)
    if isinstance(contacts, HasMap):
        contacts = contacts.map
    if isinstance(contacts, ContactMap):
        return ContactMap(
            contacts._core.along(contacts.name, query), contacts.name, contacts._remarks
        )
    source = source_of(contacts, name)
    return ContactMap(_core.read_map(source.name, source.content, query, options), source.name)


def native_along(
    native: NativeLike, query: _core.Query, chain: str, judged: ContactMap | None = None
) -> Native:
    """If the query has no sequence, the judged map's pairs help to place a structure."""
    if isinstance(native, Native):
        if native._core.length != query.length:
            raise InputError(
                f"the map has {query.length} positions and the native {native._core.length}"
            )
        return native
    if isinstance(native, ContactMap):
        placed = map_along(native, query, "", {})
        native = placed.matrix if placed.distances is None else placed.distances
    source = source_of(native, "native")
    core = _core.read_native(
        source.name, source.content, query, judged._core if judged else None, chain
    )
    return Native(core, source.name)


def plot_options(title: str, native: Native | None, coverage: list[float]) -> _core.PlotOptions:
    return _core.PlotOptions(title, native._core if native else None, coverage)
