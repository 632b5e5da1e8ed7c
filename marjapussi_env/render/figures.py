"""Matplotlib figures at a paper's size: their style, their labels and saving them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rc_context, rcParams
from matplotlib.figure import Figure

from ..support.checks import InputError
from ..support.files import atomic_file, check_suffix, check_writable
from .text import printable

_FORMATS = (".png", ".svg", ".pdf")
_LEAST_PIXELS = 1200
_SCREEN_DPI = 180  # which makes a column some 600 pixels wide
COLUMN = 3.3  # inches: one of a paper's two
_PAPER: Any = {
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 7,
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "legend.frameon": False,
}


def _can_draw(character: str) -> bool:
    """Whether one of the fonts in matplotlib's `font.family` has the character."""
    files = (font_manager.findfont(font_manager.FontProperties(family=[family])) for family in rcParams["font.family"])
    return any(font_manager.get_font(file).get_char_index(ord(character)) for file in files)


def plain_label(text: str, longest: int = 48) -> str:
    """A user's text as a label: never a formula, and short enough to leave room for the plot.

    A character that the plot's fonts lack is written as its escape, so that names stay apart.
    """
    plain = "".join(each if _can_draw(each) else ascii(each)[1:-1] for each in printable(text))
    return (plain if len(plain) <= longest else "…" + plain[1 - longest :]).replace("$", r"\$")


def check_figure_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"cannot plot to {path}; end its name in {', '.join(_FORMATS)}")
    check_writable(path)
    check_suffix(path, path.suffix.lower())


class Plot(Figure):
    """A figure that a notebook shows, and that is saved sharp and whole unless `savefig` is told otherwise.

    One without a layout engine grows round its labels, so long names never squeeze its axes.
    """

    def savefig(self, *arguments: Any, **options: Any) -> None:
        defaults: Any = {
            "savefig.dpi": max(110, _LEAST_PIXELS / self.get_figwidth()),
            "savefig.bbox": None if self.get_layout_engine() else "tight",
            "savefig.pad_inches": 0.03,
            "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        }
        with rc_context(defaults):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=self.dpi)
        return image.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure, in the format that the path's suffix names."""
    check_figure_path(path)
    with atomic_file(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())


@contextmanager
def paper_figure(height: float, width: float = COLUMN) -> Iterator[Figure]:
    """A figure to draw in the block, whose text reads at its printed size."""
    with rc_context(_PAPER):
        figure = Plot(figsize=(width, height), dpi=_SCREEN_DPI)
        yield figure
        for axes in figure.axes:  # ticks are made when it is drawn, and would take the size of that time's style
            axes.tick_params(labelsize=_PAPER["font.size"])
