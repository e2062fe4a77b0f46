"""What Scorer, Refiner and LanguageModel share."""

from functools import partial
from typing import Any


class Loaded:
    """Weights on a device. It is pickled as its arguments, and loads the weights again."""

    def __init__(self, **arguments: object) -> None:
        self._arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._arguments), ()

    def __repr__(self) -> str:
        given = (
            f"{name}={value!r}" for name, value in self._arguments.items() if value is not None
        )
        return f"{type(self).__name__}({', '.join(given)})"
