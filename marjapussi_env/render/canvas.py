"""A picture as a list of filled outlines, written out as SVG or as pixels.

Letters and suit signs are outlines too, from the font inside matplotlib, so no display or system font is used.
"""

import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path as FilePath
from typing import Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

_FONTS = FilePath(matplotlib.get_data_path(), "fonts", "ttf")
_CAPITAL_HEIGHT = 0.73
_SVG_COMMANDS = {int(Path.MOVETO): "M", int(Path.LINETO): "L", int(Path.CURVE3): "Q", int(Path.CURVE4): "C"}


class Shape(NamedTuple):
    outline: Path  # shared by every use, so that SVG can define it once
    x: float
    y: float
    scale: float
    colour: str
    opacity: float


@lru_cache(maxsize=512)
def _box(width: float, height: float, radius: float) -> Path:
    return BoxStyle.Round(0, radius)(-width / 2, -height / 2, width, height, 1)


def _font(bold: bool) -> FontProperties:
    return FontProperties(fname=_FONTS / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), size=100)


@cache
def _glyph(letter: str, bold: bool) -> tuple[Path | None, float]:
    """A letter's outline at size 100 with y downwards, and how far it moves the pen."""

    def width(text: str) -> float:
        return float(text_to_path.get_text_width_height_descent(text, _font(bold), ismath=False)[0])

    advance = width(f"|{letter}|") - width("||")
    if letter.isspace():
        return None, advance
    points, codes = text_to_path.get_text_path(_font(bold), letter, ismath=False)
    return Path(np.asarray(points) * (1, -1), codes), advance


def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(_glyph(letter, bold)[1] for letter in text) * size / 100


def _svg_path(outline: Path) -> Iterator[str]:
    for points, code in outline.iter_segments(simplify=False):
        yield "Z" if code == Path.CLOSEPOLY else _SVG_COMMANDS[int(code)] + " ".join(f"{round(n, 1):g}" for n in points)


class Canvas:
    """A drawing surface. A shape is placed by its centre, in pixels from the top left."""

    def __init__(self, width: int, height: int, background: str) -> None:
        self.width, self.height, self._background = width, height, background
        self._shapes: list[Shape] = []

    def box(
        self, x: float, y: float, width: float, height: float, radius: float, colour: str, opacity: float = 1
    ) -> None:
        self._shapes.append(Shape(_box(round(width), round(height), radius), x, y, 1, colour, opacity))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str,
        bold: bool = False,
        align: Literal["left", "centre", "right"] = "centre",
    ) -> None:
        x -= text_width(text, size, bold) * {"left": 0, "centre": 0.5, "right": 1}[align]
        for letter in text:
            outline, advance = _glyph(letter, bold)
            if outline is not None:
                self._shapes.append(Shape(outline, x, y + size * _CAPITAL_HEIGHT / 2, size / 100, colour, 1))
            x += advance * size / 100

    def pixels(self) -> NDArray[np.uint8]:
        """The RGB pixels, of shape (height, width, 3)."""
        renderer = RendererAgg(self.width, self.height, 72)
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        np.asarray(renderer.buffer_rgba())[:] = np.round(np.multiply(to_rgba(self._background), 255))
        for outline, x, y, scale, colour, opacity in self._shapes:
            place = Affine2D().scale(scale, -scale).translate(x, self.height - y)
            renderer.draw_path(pen, outline, place, to_rgba(colour, opacity))
        return np.asarray(renderer.buffer_rgba())[..., :3].copy()

    def svg(self) -> str:
        drawn = {id(shape.outline): shape.outline for shape in self._shapes}
        data = {key: "".join(_svg_path(outline)) for key, outline in drawn.items()}
        # A notebook's pictures share one page and so one set of ids. An id made from the outline cannot clash.
        names = {key: f"mp{zlib.crc32(path.encode()):x}" for key, path in data.items()}
        definitions = sorted({f'<path id="{names[key]}" d="{path}"/>' for key, path in data.items()})
        uses = [
            f'<use xlink:href="#{names[id(outline)]}" transform="translate({x:.1f} {y:.1f}) scale({scale:g})" '
            f'fill="{colour}"' + (f' opacity="{opacity:g}"/>' if opacity < 1 else "/>")
            for outline, x, y, scale, colour, opacity in self._shapes
        ]
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{self.width}" height="{self.height}" viewBox="0 0 {self.width} {self.height}" '
            'style="max-width:100%;height:auto">'
            f'<defs>{"".join(definitions)}</defs><rect width="100%" height="100%" fill="{self._background}"/>'
            f"{''.join(uses)}</svg>"
        )
