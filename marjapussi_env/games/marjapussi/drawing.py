"""The parts of a picture of the table that only Marjapussi has."""

from marjapussi_env.engine.cards import KING, RANKS
from marjapussi_env.game.position import Position
from marjapussi_env.render.canvas import Canvas
from marjapussi_env.render.drawing import MUTED, SIDE_COLOURS, TRACK, draw_pile, speech
from marjapussi_env.render.text import counted, talk

from .kernels.state import FALLBACK, GOAL
from .kernels.views import discards_made


def bubbles(position: Position) -> list[tuple[int, str]]:
    """The speech bubbles: each seat that has just spoken, and what it said."""
    return [(seat, speech(action)) for seat, action in talk(position)]


def draw_piles(canvas: Canvas, position: Position) -> None:
    """Draw the widow or, once it is taken, the discards."""
    if position.taker is None and position.rules.widow_size:
        draw_pile(canvas, position.widow or [None] * position.rules.widow_size, "widow")
    elif made := discards_made(position.row):
        draw_pile(canvas, position.discards or [None] * made, f"discards of seat {position.taker}")


def draw_progress(canvas: Canvas, position: Position, side: int, left: float, top: float) -> None:
    """Draw a side's score track to 12, which marks the 7 that an overshoot drops to, and its count of mattis."""
    for point in range(1, GOAL + 1):
        height, colour = 16 if point in (FALLBACK, GOAL) else 9, SIDE_COLOURS[side]
        canvas.box(
            left + 4 + 13.6 * point, top + 50, 10, height, 3, colour if point <= position.scores[side] else TRACK
        )
    mattis = sum(card % RANKS > KING for card in position.won(side))
    canvas.text(left + 12, top + 73, f"{counted(mattis, 'matti')} in tricks", 12, MUTED, align="left")
