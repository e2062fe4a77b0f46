"""From what users pass to what the binding takes."""

import io
import os
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, TypeGuard

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._messages import InputError

Path: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]
#: A number of pairs, or "L", "L/5", "2L", "all" and the like.
Top: TypeAlias = int | str


class Reading(TypedDict, total=False):
    """For files that are ambiguous alone: the commands' flags of the same names."""

    query: str
    msa_chain: str
    query_gaps: Literal["keep", "drop"]
    first_number: int
    map_chain: str
    columns: str
    values: Literal["scores", "distances", "ranks"]


class Source(NamedTuple):
    """A file, or with `content` something in memory that messages call `name`."""

    name: str
    content: bytes | None


def reading_of(keywords: Reading) -> _core.Reading:
    if unknown := keywords.keys() - Reading.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    return _core.Reading(**given)


def selection_of(
    top: Top | None, min_separation: int | None, region: str | None
) -> _core.Selection:
    return _core.Selection(None if top is None else str(top), min_separation, region)


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and "\n" not in value)


def numbers_of(
    value: Any, what: str, expected: str = "a path or an array of numbers"
) -> NDArray[Any]:
    """As a NumPy array, in which masked entries are NaN."""
    array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        found = f"an array of {array.dtype}" if array.ndim > 0 else type(value).__name__
        raise TypeError(f"{what} must be {expected}, not {found}")
    return np.where(value.mask, np.nan, array) if np.ma.is_masked(value) else array


def floats_of(value: object, what: str) -> Floats:
    return np.require(numbers_of(value, what), np.float32, ["C", "ALIGNED"])


def source_of(value: Any, name: str) -> Source:
    """An array becomes a .npy file in memory, so that one reader judges both alike."""
    if is_path(value):
        return Source(os.fsdecode(value), None)
    if hasattr(value, "read"):
        value = value.read()
    if isinstance(value, str):
        return Source(name, value.encode(errors="replace"))
    if isinstance(value, bytes | bytearray):
        return Source(name, bytes(value))
    array = numbers_of(value, name, "a path, a file's text or an array of numbers")
    widest_distogram = 64
    if array.size > _core.max_length**2 * widest_distogram:
        raise InputError(f"{name}: an array of shape {list(array.shape)} is too large for a map")
    file = io.BytesIO()
    np.save(file, array)
    return Source(name, file.getvalue())
