"""`contactnet evaluate`."""

import json
import math
import os
from functools import cached_property
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._alignments import AlignmentLike, query_from
from ._display import Drawn, Picture
from ._inputs import Path, Reading, Top, is_path, reading_of, selection_of
from ._maps import ContactMap, MapLike, Native, NativeLike, map_along, native_along, query_of

Table: TypeAlias = dict[str, dict[str, float]]


class Evaluation(Drawn):
    """A map against the truth. It prints as the command's table.

    Figures are by range and list, as in `precision["long"]["L/5"]`. The ranges are "short", "medium",
    "long" and "all", with the lists "L/10", "L/5", "L/2" and "L". A complex adds "inter", with "10",
    "50" and "L/5". A ratio over no pairs is NaN.
    """

    def __init__(
        self,
        judged: ContactMap,
        native: Native,
        top: Top | None,
        min_separation: int | None,
        region: str | None,
    ) -> None:
        self._judged = judged
        self._native = native
        self._choice: dict[str, Any] = {
            "top": top,
            "min_separation": min_separation,
            "region": region,
        }
        self._core = _core.Evaluation(
            judged.name, judged._core, native._core, selection_of(**self._choice)
        )

    @cached_property
    def _figures(self) -> Any:
        def with_nan(figures: dict[str, Any]) -> dict[str, Any]:
            return {key: math.nan if value is None else value for key, value in figures.items()}

        return json.loads(self._core.json(), object_hook=with_nan)

    @property
    def precision(self) -> Table:
        """The share of each list's pairs that are true contacts."""
        return self._figures["precision"]

    @property
    def recall(self) -> Table:
        """The share of the range's true contacts that each list holds."""
        return self._figures["recall"]

    @property
    def f1(self) -> Table:
        """The harmonic mean of precision and recall."""
        return self._figures["f1"]

    @property
    def candidates(self) -> dict[str, float]:
        """The "precision", "recall", "f1", "correct" and "pairs" of the map's candidates."""
        return self._figures["candidates"]

    @property
    def strength_correlation(self) -> float:
        """Pearson's r between a residue's summed scores and its number of true contacts."""
        return self._figures["strength_correlation"]

    @property
    def residue_f1(self) -> NDArray[np.float64]:
        """For each position, the F1 of its contacts; NaN if it has none. Read-only."""
        return self._core.residue_f1

    def to_dict(self) -> dict[str, Any]:
        """What `contactnet evaluate --json` prints."""
        return dict(json.loads(self._core.json()))

    def plot(self, *, title: str | None = None) -> Picture:
        """Draws the candidates against the true contacts."""
        return self._judged.plot(self._native, title=title, **self._choice)

    def __repr__(self) -> str:
        return str(self._core.table()).rstrip("\n")


def evaluate(
    contacts: MapLike,
    native: NativeLike,
    msa: AlignmentLike | None = None,
    *,
    sequence: Path | None = None,
    chain: str = "",
    top: Top | None = None,
    min_separation: int | None = None,
    region: str | None = None,
    **reading: Unpack[Reading],
) -> Evaluation:
    """Judges a map against a known structure as CASP does, and as `contactnet evaluate` does.

    Args:
        contacts: whatever read_map takes.
        native, chain: whatever read_native takes.
        msa, sequence: the query. Give it if the map does not hold its sequence.
        top: how many pairs are the candidates.
        min_separation, region: the pairs that count towards any figure.
        reading: flags for ambiguous files, as for read_alignment and read_map.
    """
    query = query_of(query_from(msa, sequence, reading))
    if is_path(contacts) and is_path(native):
        cores = _core.read_comparison(contacts, native, query, reading_of(reading), chain)
        judged, truth = (
            ContactMap(cores[0], os.fsdecode(contacts)),
            Native(cores[1], os.fsdecode(native)),
        )
    else:
        judged = map_along(contacts, query, "map", reading)
        truth = native_along(native, judged._query, chain, judged)
    return Evaluation(judged, truth, top, min_separation, region)
