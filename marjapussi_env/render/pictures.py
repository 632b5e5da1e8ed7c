"""Pictures of the table, for notebooks, files and videos."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..game.game import Game, View
from ..support.checks import InputError, shown

if TYPE_CHECKING:
    from .canvas import Canvas


class Picture:
    """A drawing of the table, as SVG or as pixels. A notebook displays it."""

    def __init__(self, canvas: "Canvas") -> None:
        self._canvas = canvas

    def svg(self) -> str:
        """The text of an SVG file that needs no font."""
        return self._canvas.svg()

    _repr_svg_ = svg

    def rgb_array(self) -> NDArray[np.uint8]:
        """The RGB pixels, of shape (608, 960, 3)."""
        return self._canvas.pixels()


def picture(position: Game | View) -> Picture:
    """A picture of a `Game` with open cards, or of a `View` as its seat sees the table."""
    if not isinstance(position, Game | View):
        raise InputError(f"picture takes a Game or a View, not {shown(position)}")
    from .drawing import draw_position  # it imports matplotlib, which is slow

    return Picture(draw_position(position))
