"""What a picture of the table shows of Huutopussi alone."""

from marjapussi_env.engine.cards import card_points
from marjapussi_env.game.position import Position
from marjapussi_env.render.canvas import Canvas
from marjapussi_env.render.drawing import GOLD, MUTED, SIDE_COLOURS, TRACK, draw_pile, speech
from marjapussi_env.render.text import talk

from .kernels import state as s
from .kernels.scoring import points_of_marriages

_TRACK_WIDTH = 160
_DEBT = "#e0566b"


def bubbles(position: Position) -> list[tuple[int, str]]:
    """What has just been said, and by which seats. Until the first lead, that is each seat's latest call."""
    if position.trick or position.tricks:
        return [(seat, speech(action)) for seat, action in talk(position)]
    calls = dict.fromkeys(position.barred, "Barred")
    calls |= {seat: "Pass" if action == s.PASS else str(s.bid_of(action)) for seat, action in position.auction}
    if position.contract:
        calls[position.declarer] = f"Contract {position.contract}"
    return list(calls.items())


def draw_piles(canvas: Canvas, position: Position) -> None:
    laid = position.row.item(s.FACE_DOWN)
    if position.rules.players == 4:
        cards, label = (position.returned, "returned") if laid > s.EXCHANGED else (position.given, "given")
        if cards and not position.tricks:
            draw_pile(canvas, cards, label)
    elif position.discards:
        draw_pile(canvas, position.discards, f"discards of seat {position.declarer}")
    else:
        label = "widow" if position.declarer is None else f"widow, to seat {position.declarer}"
        draw_pile(canvas, position.widow or [None] * position.rules.widow_size, label)


def draw_progress(canvas: Canvas, position: Position, side: int, left: float, top: float) -> None:
    """Fill the middle of a side's box: its way to 500 or its debt, and its points beside any contract."""
    score, start = position.scores[side], left + 12
    canvas.box(start + _TRACK_WIDTH / 2, top + 50, _TRACK_WIDTH, 10, 3, TRACK)
    if width := round(_TRACK_WIDTH * min(abs(score) / s.GOAL, 1)):
        canvas.box(
            start + width / 2, top + 50, width, 10, min(3, width / 2), SIDE_COLOURS[side] if score > 0 else _DEBT
        )
    declares = position.declarer is not None and side == position.declarer % position.rules.sides
    cards = position.won(side) + (position.discards if declares else [])
    points = card_points(sum(1 << card for card in cards)) + points_of_marriages(position.row.item(s.MARRIED + side))
    goal = f"contract {position.contract}" if position.contract else f"bid {position.bid}"
    text = f"{points} points; {goal}" if declares else f"{points} points"
    canvas.text(start, top + 73, text, 12, GOLD if declares else MUTED, align="left")
