"""What a picture of the table shows of Huutopussi alone."""

from marjapussi_env.game.position import Position
from marjapussi_env.render.canvas import Canvas
from marjapussi_env.render.drawing import CENTRE_X, GOLD, MUTED, NIGHT, PAPER, SIDE_COLOURS, TRACK, draw_pile, speech
from marjapussi_env.render.text import talk

from .kernels import state as s
from .words import points_taken

_TRACK_WIDTH = 160
_DEBT = "#e0566b"
_PLAQUE_X, _PLAQUE_Y = 608, 412


def bubbles(position: Position) -> list[tuple[int, str]]:
    """What has just been said, and by which seats. Until the first lead, that is each seat's latest call."""
    if position.trick or position.tricks:
        return [(seat, speech(action)) for seat, action in talk(position)]
    speakers = {position.turn, *(seat for seat, _ in position.auction)}
    calls = dict.fromkeys(position.barred if speakers.isdisjoint(position.barred) else (), "Barred")
    calls |= {seat: "Pass" if action == s.PASS else str(s.bid_of(action)) for seat, action in position.auction}
    if position.contract != position.bid and position.contract:
        calls[position.declarer] = f"{position.bid}, raised to {position.contract}"
    return list(calls.items())


def _plaque_lines(position: Position) -> tuple[str, str]:
    """The state of the auction or its result, as a heading and a line under it."""
    if position.contract:
        return f"Contract {position.contract}", f"seat {position.declarer}, who bid {position.bid}"
    if position.declarer is not None:
        return f"Bid {position.bid}", f"seat {position.declarer} is the declarer"
    if position.phase != "bid":
        return "No contract", "everyone passed"
    bidders = [seat for seat, action in position.auction if action != s.PASS]
    return "Auction", f"{position.bid} by seat {bidders[-1]}" if bidders else "no bid yet"


def _draw_exchange(canvas: Canvas, position: Position) -> None:
    """Draw the cards given and returned, where the tricks will lie. A defender sees their backs."""
    moved = position.row.item(s.FACE_DOWN)
    piles = (("given", position.given, min(moved, s.EXCHANGED)), ("returned", position.returned, moved - s.EXCHANGED))
    for index, (label, cards, count) in enumerate(piles):
        if count > 0:
            draw_pile(canvas, cards or [None] * count, label, (CENTRE_X, 236 + 112 * index), 150)


def draw_piles(canvas: Canvas, position: Position) -> None:
    """Draw what lies on the table beside hands and tricks: the contract, and the exchange or the widow."""
    heading, detail = _plaque_lines(position)
    canvas.box(_PLAQUE_X, _PLAQUE_Y, 168, 58, 10, NIGHT)
    canvas.text(_PLAQUE_X, _PLAQUE_Y - 10, heading, 18, GOLD, bold=True)
    canvas.text(_PLAQUE_X, _PLAQUE_Y + 14, detail, 12, PAPER)
    if position.rules.players == 4:
        if not (position.trick or position.tricks):
            _draw_exchange(canvas, position)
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
    points = points_taken(position, side)
    if position.contract and side == position.declarer % position.rules.sides:
        canvas.text(start, top + 73, f"{points} of {position.contract} points", 12, GOLD, align="left")
    else:
        canvas.text(start, top + 73, f"{points} points", 12, MUTED, align="left")
