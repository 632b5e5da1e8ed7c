"""Replaying a deal from its *story*: the hands and the moves. For one seat's story, each game has a `seat_story`."""

from collections.abc import Sequence
from types import ModuleType

import numpy as np

from ..engine import state as s
from ..engine.sampling import workspace
from ..support.checks import InputError
from .notation import IllegalActionError
from .position import Position
from .rules import GameRules
from .setup import deal_hands

AFTER_THE_END = "the deal is over"


def cannot_be(before: Position, action: int, why: str) -> IllegalActionError:
    """The error for a move that no deal allows after `before`."""
    number, text = before.row[s.MOVE_COUNT] + 1, before.spec.notation.text(action)
    who = "" if before.phase == "over" else f" by seat {before.turn}"
    return IllegalActionError(f"move {number}, {text}{who}, cannot be: {why}")


def open_story(rules: GameRules, opening: s.Row, hands: object, moves: Sequence[int]) -> s.Row:
    """The row of a game with every hand known. A finished deal is scored, and stays on the table."""
    spec, game = rules.spec, Position(rules, opening.copy())
    deal_hands(rules, game.row, hands)
    if game.forehand != opening[s.FOREHAND]:
        raise InputError(f"these hands make seat {game.forehand} the forehand, not {opening[s.FOREHAND]}")
    for action in moves:
        if game.phase == "over":
            raise cannot_be(game, action, AFTER_THE_END)
        if action == spec.notation.face_down:
            raise cannot_be(game, action, "with every hand known, no card is face down")
        if not spec.kernels.allows(game.row.item(s.LEGAL), action):
            raise cannot_be(game, action, spec.why_illegal(game, action))
        spec.kernels.move(game.row, action)
    return game.row


def any_world(g: ModuleType, view: s.Row, seat: int) -> s.Row | None:
    """The first world of a view, by a game's kernels, or None if it has none."""
    work, world = workspace(), np.empty_like(view)
    census = g.count_worlds(view, seat, work)
    if census[0] == 0:
        return None
    g.deal_world(view, seat, work, census, 0, 0, world)
    return world


def fitting_game(g: ModuleType, opening: s.Row, view: s.Row, seat: int) -> s.Row | None:
    """The row of a game in which all of a view's moves were legal, or None if there is none.

    The view's moves were made with the other hands unknown, so this deals one of its worlds and replays that.
    """
    if (world := any_world(g, view, seat)) is None:
        return None
    row = opening.copy()
    row[s.HANDS : s.HANDS + s.MAX_PLAYERS] = [g.dealt_hand(world, each) for each in range(s.MAX_PLAYERS)]
    row[s.WIDOW] = world[s.WIDOW]
    g.open_deal(row)
    if row[s.FOREHAND] != opening[s.FOREHAND]:
        return None
    for index in range(world[s.MOVE_COUNT]):
        action = s.packed_action(world, g.MOVES, g.MOVE_BITS, index)
        if not g.allows(row.item(s.LEGAL), action):
            return None
        g.move(row, action)
    return row
