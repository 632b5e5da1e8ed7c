"""Pictures of the table, for notebooks, files and videos."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..game.game import Game, View
from ..game.played import finished_deal
from ..game.records import Record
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


def _last_table(record: Record) -> Game:
    """The table after the record's last card: that deal is scored, and no other is dealt."""
    game, (*moves, last) = Game.of_row(record.rules, record.played.rows[-2].copy()), record.played.moves[-1]
    for move in moves:
        game.apply(move)
    return finished_deal(game, last)


def picture(position: Game | View | Record) -> Picture:
    """A picture of a `Game` with open cards, of a `View` as its seat sees the table, or of a `Record` at its end."""
    if not isinstance(position, Game | View | Record):
        raise InputError(f"picture takes a Game, a View or a Record, not {shown(position)}")
    from .drawing import draw_position  # it imports matplotlib, which is slow

    return Picture(draw_position(_last_table(position) if isinstance(position, Record) else position))


def _svg_of(position: Game | View | Record) -> str:
    return picture(position).svg()


# A notebook shows these as pictures. Their layer cannot import this one, so they get the method here.
Game._repr_svg_ = View._repr_svg_ = Record._repr_svg_ = _svg_of  # type: ignore[attr-defined]
