"""ESM-2."""

from typing import NamedTuple

from . import _core
from ._alignments import Alignment, read_sequence
from ._inputs import Floats, Path
from ._loaded import Loaded


class LanguageFeatures(NamedTuple):
    """L x width embeddings after the final norm, and the contact head's L x L probabilities."""

    embeddings: Floats
    contacts: Floats


class LanguageModel(Loaded):
    """ESM-2 of any size, loaded once for many calls. Threads may share one.

    `name` is "esm2", a name on the Hugging Face hub or a folder. Only `fetch` downloads. `exact`
    computes in float32 throughout, which is slower. `device` and `threads` are as for Scorer.
    """

    def __init__(
        self,
        name: Path = "esm2",
        *,
        exact: bool = False,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        super().__init__(name=name, exact=exact, device=device, threads=threads)
        self._core = _core.LanguageModel(_core.Where(device, threads), name, exact)

    @property
    def width(self) -> int:
        """The length of a residue's embedding."""
        return self._core.width

    def run(self, sequence: Path | Alignment) -> LanguageFeatures:
        """Reads whatever read_sequence takes, or an alignment's query."""
        alignment = sequence if isinstance(sequence, Alignment) else read_sequence(sequence)
        return LanguageFeatures(*self._core.run(alignment._query))
