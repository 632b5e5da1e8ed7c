"""Rendering, for every environment."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..game.game import Game
from ..game.rules import GameRules
from ..render.pictures import picture
from ..render.text import position_text
from ..support.checks import one_of, whole_number

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}
Frame = str | NDArray[np.uint8] | None


class Frames:
    """The checked options `render_mode` and `render_seat`, and the frames that they give."""

    def __init__(self, rules: GameRules, mode: object, seat: object) -> None:
        self.mode: str | None = one_of("render_mode", mode, (*RENDER_METADATA["render_modes"], None))
        self._seat = None if seat is None else whole_number("render_seat", seat, 0, rules.players - 1)

    def of(self, game: Game) -> Frame:
        """The table with open cards, or as `render_seat` sees it."""
        if self.mode is None:
            warnings.warn("render() needs an environment with a render_mode, such as 'ansi'", stacklevel=3)
            return None
        position = game if self._seat is None else game.view(self._seat)
        if self.mode == "human":
            print(position_text(position), end="\n\n")
            return None
        return position_text(position) if self.mode == "ansi" else picture(position).rgb_array()
