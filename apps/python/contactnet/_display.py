"""Pictures, and how a notebook shows results."""

import base64
import html
from abc import ABC, abstractmethod

from . import _core
from ._inputs import Path


class Picture:
    """An SVG document, whose text is `svg`. A notebook shows it."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def write(self, path: Path) -> None:
        """Writes an .svg file."""
        _core.write_text(path, ".svg", self.svg)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture: {len(self.svg):,} characters of SVG>"


class Drawn(ABC):
    """A notebook shows its text and its picture."""

    @abstractmethod
    def plot(self) -> Picture: ...

    def _repr_svg_(self) -> str:
        return self.plot().svg

    def _repr_html_(self) -> str:
        # As an image, the picture's ids and styles stay apart from the page's.
        image = base64.b64encode(self._repr_svg_().encode()).decode()
        return f'<pre>{html.escape(repr(self))}</pre><img src="data:image/svg+xml;base64,{image}">'
