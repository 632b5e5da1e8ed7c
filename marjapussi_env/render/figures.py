"""What the plots share."""

from pathlib import Path

from matplotlib.figure import Figure

from ..support.checks import InputError
from ..support.files import atomic_file, check_writable
from .text import printable

_FORMATS = (".png", ".svg", ".pdf")


def plain_label(text: str) -> str:
    """A user's text as a label: never a formula, and short enough to leave room for the plot."""
    plain = printable(text)
    return (plain if len(plain) <= 48 else "…" + plain[-47:]).replace("$", r"\$")


def check_figure_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"cannot plot to {path}; end its name in {', '.join(_FORMATS)}")
    check_writable(path)


def save_figure(figure: Figure, path: Path) -> None:
    check_figure_path(path)
    with atomic_file(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=110)
