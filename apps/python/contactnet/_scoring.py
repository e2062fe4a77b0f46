"""`infer score`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._alignments import AlignmentLike, OfQuery
from ._display import Drawn, Picture
from ._evidence import Run, maps_along, read_target
from ._inputs import Floats, Path, Reading, Top, floats_of, is_path, selection_of
from ._loaded import Loaded
from ._maps import ContactMap, MapLike, Native, NativeLike, native_along, plot_options
from ._messages import InputError

Maps: TypeAlias = MapLike | Sequence[MapLike] | Mapping[str, MapLike] | Iterator[MapLike]


class MapScore(Drawn):
    """rrQNet's verdict on one map. Figures that the model or the call cannot give are None.

    Attributes:
        name: the map's path, its key in a dict, or "map 2" and the like.
        rank: from 1, among the maps that were scored with it.
        expected_precision: the candidates' mean confidence.
        expected_recall: the share of the true contacts that they are expected to hold.
        expected_f1: the harmonic mean of those two, by which maps are ranked.
        score: the candidates with a confidence over 0.5, divided by L; for a complete map or chosen
            pairs, divided by their number.
        true_precision, true_recall, true_f1: against the native, if one was given.
    """

    def __init__(self, scores: "Scores", index: int, rank: int) -> None:
        self._core = scores._core.at(index)
        self._query = scores._query
        self._scored = scores._scored[index]
        self._native = scores._native
        self.name = scores._names[index]
        self.rank = rank
        self.expected_precision: float = self._core.expected_precision
        self.expected_recall: float | None = self._core.expected_recall
        self.expected_f1: float | None = self._core.expected_f1
        self.score: float = self._core.score
        truth: tuple[float | None, ...] = self._core.truth() or (None, None, None)
        self.true_precision, self.true_recall, self.true_f1 = truth

    @property
    def pairs(self) -> NDArray[np.int32]:
        """The candidates' N x 2 positions, in the map's own order. Read-only."""
        return self._core.contacts

    @property
    def confidence(self) -> Floats:
        """The chance that each of `pairs` is a true contact. Read-only."""
        return self._core.confidence

    @property
    def missed(self) -> NDArray[np.int32]:
        """M x 2 other pairs that are more likely contacts than not, likeliest first. Read-only."""
        return self._core.missed

    @property
    def missed_confidence(self) -> Floats:
        """The chance for each of `missed`. Read-only."""
        return self._core.missed_probabilities

    @property
    def residue_f1(self) -> NDArray[np.float64] | None:
        """For each position, the expected F1 of its contacts; NaN if it has none. Read-only."""
        return self._core.residue_f1

    @property
    def true_residue_f1(self) -> NDArray[np.float64] | None:
        """The same against the native. Read-only."""
        return self._core.true_residue_f1

    @property
    def suspect_segments(self) -> list[tuple[int, int, float]]:
        """Where a structure is probably wrong: first and last position, and their expected F1."""
        return self._core.suspect_segments(self._query)

    @cached_property
    def candidates(self) -> ContactMap:
        """`pairs` as a map, scored by `confidence`."""
        return ContactMap(self._core.candidates(self._query), self.name)

    def write_model(self, path: Path) -> None:
        """Writes a structure that was scored from its file, with 100 x residue_f1 as B-factors."""
        self._core.write_model(self._scored._core, self._scored.name, path)

    def plot(self) -> Picture:
        """Draws the candidates, shaded by confidence."""
        return self.candidates.plot(self._native, top="all", min_separation=1)

    def __repr__(self) -> str:
        figures = {
            "F1": self.expected_f1,
            "precision": self.expected_precision,
            "recall": self.expected_recall,
        }
        known = (f"{name} {value:.2f}" for name, value in figures.items() if value is not None)
        return f"<MapScore {self.name}: rank {self.rank}, expected {', '.join(known)}>"


class Scores(OfQuery, Drawn, Sequence[MapScore]):
    """A MapScore for each map, in the order given. Index it by number or by name.

    It prints as the command's table. `run` has the evidence, the device and the times.
    """

    def __init__(
        self,
        core: _core.Scores,
        scored: list[ContactMap],
        names: list[str],
        native: Native | None,
        region: str | None,
        coverage: list[float],
    ) -> None:
        super().__init__(core.query)
        self._core = core
        self._scored = scored
        self._names = names
        self._native = native
        self._region = region
        self._coverage = coverage
        ranks = {index: rank for rank, index in enumerate(core.ranking(), 1)}
        self._maps = [MapScore(self, index, ranks[index]) for index in range(len(scored))]
        self.run = Run._of(core.run)

    def __len__(self) -> int:
        return len(self._maps)

    @overload
    def __getitem__(self, key: int | str) -> MapScore: ...
    @overload
    def __getitem__(self, key: slice) -> list[MapScore]: ...
    def __getitem__(self, key: int | str | slice) -> MapScore | list[MapScore]:
        if isinstance(key, str):
            return {one.name: one for one in self._maps}[key]
        return self._maps[key]

    @property
    def ranked(self) -> list[MapScore]:
        """From the best down."""
        return sorted(self._maps, key=lambda one: one.rank)

    @property
    def best(self) -> MapScore:
        """The map of rank 1."""
        return self.ranked[0]

    @property
    def too_close_to_call(self) -> list[MapScore]:
        """The other maps that are within the estimates' error of the best."""
        return [self._maps[index] for index in self._core.too_close_to_call()]

    def to_dict(self) -> dict[str, Any]:
        """What `infer score --json` prints."""
        return dict(json.loads(self._core.json(self._names)))

    def write_pairs(self, path: Path) -> None:
        """Writes every map's candidates and missed contacts as a .tsv file."""
        _core.write_text(path, ".tsv", self._core.pair_list(self._names))

    def plot(self, *, title: str = "") -> Picture:
        """Draws the best map's candidates, or if all are structures, the best 20 along the chain."""
        options = plot_options(title, self._native, self._coverage)
        cores = [one._core for one in self._scored]
        return Picture(
            self._core.plot(cores, self._names, selection_of(None, None, self._region), options)
        )

    def __repr__(self) -> str:
        return str(self._core.table(self._names)).rstrip("\n")


class Scorer(Loaded):
    """rrQNet, loaded once for many calls. Threads may share one.

    `model` is a model file or a Keras folder; by default, the shipped weights. `device` is "auto",
    "cpu", "cuda" or "cuda:N". Each call takes `threads` CPUs; by default, all that the process may use.
    """

    def __init__(
        self, model: Path | None = None, *, device: str = "auto", threads: int | None = None
    ) -> None:
        super().__init__(model=model, device=device, threads=threads)
        self._core = _core.Scorer(model or "", _core.Where(device, threads))

    def score(
        self,
        msa: AlignmentLike | None = None,
        contacts: Maps | None = None,
        *,
        sequence: Path | None = None,
        language_model: Path | None = None,
        native: NativeLike | None = None,
        chain: str = "",
        top: Top | None = None,
        min_separation: int | None = None,
        region: str | None = None,
        precision: Path | ArrayLike | None = None,
        **reading: Unpack[Reading],
    ) -> Scores:
        """As contactnet.score."""
        selection = selection_of(top, min_separation, region)
        given = list_of(contacts)
        if precision is None:
            evidence, maps = read_target(msa, sequence, language_model, given, reading)
            query, coverage = evidence._query, evidence._core.coverage()
        elif msa is None and sequence is None and language_model is None:
            matrix = self._precision_of(precision)
            maps = maps_along(given, _core.Query(matrix.length), reading)
            query, coverage = maps[0]._query, []
        else:
            raise InputError("precision stands in for msa, sequence and language_model")
        truth = None if native is None else native_along(native, query, chain)
        cores = [one._core for one in maps]
        if precision is None:
            result = self._core.score(evidence._kept, cores, selection)
        else:
            result = self._core.score_precision(matrix, cores, selection)
        if truth is not None:
            result.add_truth(cores, truth._core, selection)
        names = (
            list(map(str, contacts))
            if isinstance(contacts, Mapping)
            else [one.name for one in maps]
        )
        return Scores(result, maps, names, truth, region, coverage)

    def _precision_of(self, precision: Path | ArrayLike) -> _core.Precision:
        if is_path(precision):
            return self._core.read_precision(precision)
        return self._core.precision_of(floats_of(precision, "precision"))


def list_of(contacts: Any) -> list[MapLike]:
    if isinstance(contacts, Mapping):
        maps = list(contacts.values())
    elif isinstance(contacts, list | tuple | Iterator) and not hasattr(contacts, "read"):
        maps = list(contacts)
        if maps and isinstance(maps[0], list | tuple) and np.ndim(maps[0]) == 1:
            maps = [maps]  # One matrix, as a list of its rows.
    else:
        maps = [] if contacts is None else [contacts]
    if not maps:
        raise InputError("there is no map to score")
    return maps


def score(
    msa: AlignmentLike | None = None,
    contacts: Maps | None = None,
    *,
    sequence: Path | None = None,
    language_model: Path | None = None,
    native: NativeLike | None = None,
    chain: str = "",
    top: Top | None = None,
    min_separation: int | None = None,
    region: str | None = None,
    precision: Path | ArrayLike | None = None,
    model: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Scores:
    """Estimates how much of each map is right, and which pairs, as `infer score` does.

    Args:
        msa: whatever read_alignment takes, or an Evidence.
        contacts: a map or a structure as read_map takes it, a list of them, or a dict by name.
        sequence: in place of `msa`, whatever read_sequence takes. With neither, the first map's own
            sequence is the query.
        language_model: "esm2", a name on the hub, a folder or "none". By default "esm2" without an
            alignment, and none with one.
        native, chain: the true structure, as read_native takes it, for the true figures.
        top, min_separation, region: which pairs are the candidates, as in 50 or "L/5", 24 and
            "10-80". By default all of a structure's contacts and another map's top L, 6 or more apart.
        precision: a 441 x L x L matrix in place of `msa`, for weights that read nothing else.
        model, device, threads: as for Scorer, which saves loading the weights for each call.
        reading: flags for ambiguous files, as for read_alignment and read_map.
    """
    return Scorer(model, device=device, threads=threads).score(
        msa,
        contacts,
        sequence=sequence,
        language_model=language_model,
        native=native,
        chain=chain,
        top=top,
        min_separation=min_separation,
        region=region,
        precision=precision,
        **reading,
    )
