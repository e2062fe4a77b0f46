"""What scoring and refining rest on."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, Unpack

from . import _core
from ._alignments import Alignment, AlignmentLike, query_from, required_query
from ._inputs import Path, Reading, is_path, reading_of, source_of
from ._maps import ContactMap, HasMap, MapLike, map_along, query_of
from ._messages import InputError


class Evidence(Alignment):
    """An alignment or a sequence, with the language model to use, that keeps what is computed from it.

    Pass one to `refine` and `score` in place of `msa`, and the features are computed once for all
    those calls. Threads that share one take turns. `language_model` is "esm2", a name on the hub, a
    folder or "none"; by default "esm2" for a sequence, and none for an alignment.
    """

    def __init__(
        self,
        msa: AlignmentLike | None = None,
        *,
        sequence: Path | None = None,
        language_model: Path | None = None,
        **reading: Unpack[Reading],
    ) -> None:
        alignment = required_query(msa, sequence, reading)
        super().__init__(alignment._core, alignment.name, is_sequence=alignment._is_sequence)
        if language_model is None:
            language_model = "esm2" if self._is_sequence else "none"
        self._language_model = "" if language_model == "none" else os.fspath(language_model)
        self._kept = _core.Evidence(self._core, self._language_model)

    @property
    def language_model(self) -> str | None:
        """None if none is used."""
        return self._language_model or None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kept"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._kept = _core.Evidence(self._core, self._language_model)

    def __repr__(self) -> str:
        model = f", with {self.language_model}" if self.language_model else ""
        return f"<Evidence {self.name}: {self._residues()}, depth {self.depth}{model}>"


@dataclass(frozen=True)
class Run:
    """What a result rests on, and what it cost.

    `chance_hits` counts the rows that were left out. `caution` is a sentence if the evidence is thin.
    """

    length: int
    depth: int | None
    neff: float | None
    chance_hits: int
    language_model: str | None
    caution: str | None
    device: str
    feature_seconds: float
    network_seconds: float

    @classmethod
    def _of(cls, run: _core.Run) -> Self:
        return cls(
            run.length,
            run.depth,
            run.neff,
            run.chance_hits,
            run.language_model or None,
            run.caution() or None,
            run.device,
            run.feature_seconds,
            run.network_seconds,
        )


def maps_along(
    contacts: Sequence[MapLike], query: _core.Query, reading: Reading
) -> list[ContactMap]:
    def read(one: MapLike, number: int) -> ContactMap:
        if is_path(one):
            return ContactMap(
                _core.read_maps([one], query, reading_of(reading))[0], os.fsdecode(one)
            )
        return map_along(one, query, f"map {number}", reading)

    return [read(one, number) for number, one in enumerate(contacts, 1)]


def query_in(contacts: MapLike, reading: Reading) -> Alignment:
    if not isinstance(contacts, ContactMap | HasMap):
        source = source_of(contacts, "map 1")
        if own := _core.sequence_if_structure(source.name, source.content, reading_of(reading)):
            return Alignment(own, source.name, is_sequence=True)
    one = map_along(contacts, query_of(None), "map 1", reading)
    if not one.sequence or "X" in one.sequence:
        raise InputError(f"{one.name}: it does not hold its whole sequence; give msa or sequence")
    return Alignment(_core.Alignment(one._query), one.name, is_sequence=True)


def read_target(
    msa: AlignmentLike | None,
    sequence: Path | None,
    language_model: Path | None,
    contacts: Sequence[MapLike],
    reading: Reading,
) -> tuple[Evidence, list[ContactMap]]:
    """Without `msa` or `sequence`, the query is the first map's own."""
    paths = [os.fsdecode(one) for one in contacts if is_path(one)]
    if (alignment := query_from(msa, sequence, reading)) is not None:
        maps = maps_along(contacts, alignment._query, reading)
    elif len(paths) == len(contacts):
        own, cores = _core.read_maps_alone(paths, reading_of(reading))
        alignment = Alignment(own, paths[0], is_sequence=True)
        maps = list(map(ContactMap, cores, paths))
    else:
        # An open file can be read only once.
        first: Any = contacts[0].read() if hasattr(contacts[0], "read") else contacts[0]
        alignment = query_in(first, reading)
        maps = maps_along([first, *contacts[1:]], alignment._query, reading)
    if isinstance(alignment, Evidence) and language_model is None:
        return alignment, maps
    return Evidence(alignment, language_model=language_model), maps
