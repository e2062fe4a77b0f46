"""`infer refine`."""

import os
from typing import Any, Unpack

from numpy.typing import ArrayLike, NDArray

from . import _core
from ._alignments import AlignmentLike, OfQuery
from ._display import Drawn, Picture
from ._evidence import Run, read_target
from ._inputs import Floats, Path, Reading, Top, selection_of
from ._loaded import Loaded
from ._maps import ContactMap, HasMap, MapLike, NativeLike, native_along, plot_options
from ._profiles import profile_along


class Refinement(OfQuery, HasMap, Drawn):
    """A predicted map. It serves wherever a map is wanted.

    Attributes:
        map: the same as a ContactMap.
        rough: the map that was given, or else the best pairs of the evidence's own.
        run: the evidence, the device and the times.
    """

    def __init__(self, core: _core.Refinement, title: str, coverage: list[float]) -> None:
        super().__init__(core.refined.query)
        self._core = core
        self._title = title
        self._coverage = coverage
        self.map = ContactMap(core.refined, "refined")
        self.rough = ContactMap(core.rough, "rough")
        self.run = Run._of(core.run)

    @property
    def probabilities(self) -> Floats:
        """L x L chances that two C-beta atoms are under 8 angstroms apart: `map.matrix`."""
        return self.map.matrix

    @property
    def distances(self) -> Floats | None:
        """If asked for, L x L x 37 chances: over 20 angstroms, then 2 to 20 in steps of 0.5."""
        return self._core.distances()

    @property
    def secondary_structure(self) -> Floats | None:
        """L x 3 chances of helix, strand and coil, as they were used."""
        return self._core.secondary_structure()

    def top(
        self, count: Top = "L", *, min_separation: int | None = None, region: str | None = None
    ) -> ContactMap:
        """The map of the best pairs, best first. They are 6 or more apart by default."""
        return self.map.top(count, min_separation=min_separation, region=region)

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
    ) -> None:
        """Writes the map as ContactMap.write does. A CASP file's header says what it rests on."""
        selection = selection_of(top, min_separation, region)
        self._core.write(path, _core.MapOutput(selection, format, target, author, []))

    def write_distances(self, path: Path) -> None:
        """Writes `distances` as an .npz file in trRosetta's layout."""
        self._core.write_distances(path)

    def plot(
        self,
        native: NativeLike | None = None,
        *,
        chain: str = "",
        title: str | None = None,
        top: Top | None = None,
        min_separation: int | None = None,
        region: str | None = None,
    ) -> Picture:
        """Draws the top L pairs of the rough and the refined map, and with `native` the truth."""
        truth = None if native is None else native_along(native, self._query, chain)
        options = plot_options(self._title if title is None else title, truth, self._coverage)
        return Picture(self._core.plot(selection_of(top, min_separation, region), options))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.map.__array__(dtype, copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return Refinement, (self._core, self._title, self._coverage)

    def __repr__(self) -> str:
        return f"<Refinement of {self._title}: {self._core.run.evidence()}>"


class Refiner(Loaded):
    """RCMPM, loaded once for many calls. Threads may share one.

    `model` is a model file; by default, the shipped weights. `device` is "auto", "cpu", "cuda" or
    "cuda:N". Each call takes `threads` CPUs; by default, all that the process may use.
    """

    def __init__(
        self, model: Path | None = None, *, device: str = "auto", threads: int | None = None
    ) -> None:
        super().__init__(model=model, device=device, threads=threads)
        self._core = _core.Refiner(model or "", _core.Where(device, threads))

    def refine(
        self,
        msa: AlignmentLike | None = None,
        contacts: MapLike | None = None,
        *,
        sequence: Path | None = None,
        language_model: Path | None = None,
        pssm: Path | ArrayLike | None = None,
        ss: Path | ArrayLike | None = None,
        acc: Path | ArrayLike | None = None,
        distances: bool = False,
        **reading: Unpack[Reading],
    ) -> Refinement:
        """As contactnet.refine."""
        rough = [] if contacts is None else [contacts]
        evidence, maps = read_target(msa, sequence, language_model, rough, reading)
        core = self._core.refine(
            evidence._kept,
            rough=maps[0]._core if maps else None,
            pssm=profile_along(pssm, "pssm", evidence._query),
            ss=profile_along(ss, "ss", evidence._query),
            acc=profile_along(acc, "acc", evidence._query),
            distances=bool(distances),
        )
        return Refinement(core, os.path.basename(evidence.name), evidence._core.coverage())


def refine(
    msa: AlignmentLike | None = None,
    contacts: MapLike | None = None,
    *,
    sequence: Path | None = None,
    language_model: Path | None = None,
    pssm: Path | ArrayLike | None = None,
    ss: Path | ArrayLike | None = None,
    acc: Path | ArrayLike | None = None,
    distances: bool = False,
    model: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Refinement:
    """Predicts every pair's chance of a contact, as `infer refine` does.

    Args:
        msa: whatever read_alignment takes, or an Evidence.
        contacts: a rough map to improve on, as read_map takes it.
        sequence: in place of `msa`, whatever read_sequence takes.
        language_model: "esm2", a name on the hub, a folder or "none". By default "esm2" for a
            sequence, and none for an alignment.
        pssm, ss, acc: your own profiles, as paths or as read_profile's arrays.
        distances: whether to predict distances too.
        model, device, threads: as for Refiner, which saves loading the weights for each call.
        reading: flags for ambiguous files, as for read_alignment and read_map.
    """
    return Refiner(model, device=device, threads=threads).refine(
        msa,
        contacts,
        sequence=sequence,
        language_model=language_model,
        pssm=pssm,
        ss=ss,
        acc=acc,
        distances=distances,
        **reading,
    )
