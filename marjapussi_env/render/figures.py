"""Matplotlib figures at a paper's size: their style, their labels and saving them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rc_context, rcParams
from matplotlib.figure import Figure

from ..support.checks import InputError
from ..support.files import atomic_file, check_writable
from .text import printable

_FORMATS = (".png", ".svg", ".pdf")
_LEAST_PIXELS = 1200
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
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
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


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure. One without a layout engine grows round its labels, so long names never squeeze its axes."""
    check_figure_path(path)
    dpi, box = max(110, _LEAST_PIXELS / figure.get_figwidth()), None if figure.get_layout_engine() else "tight"
    with atomic_file(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=dpi, bbox_inches=box, pad_inches=0.03)


@contextmanager
def paper_figure(path: Path, height: float, width: float = COLUMN) -> Iterator[Figure]:
    """A figure whose text reads at its printed size. It is saved when the block ends."""
    with rc_context(_PAPER):
        figure = Figure(figsize=(width, height))
        yield figure
        save_figure(figure, path)
