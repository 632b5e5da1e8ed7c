"""Starting an episode in the middle of a match: from a position's text, or from games."""

import numpy as np

from ..engine import state as s
from ..game.game import Game
from ..game.position_format import Reading, read_position
from ..game.rules import GameRules, check_same_game
from ..support.checks import InputError, sequence, shown


def _check_playable(what: str, row: s.Row, max_deals: int) -> None:
    if row[s.WINNERS]:
        raise InputError(f"{what} is a finished match, so there is nothing to play")
    if row[s.DEAL_NUMBER] >= max_deals:
        raise InputError(f"{what} is in deal {row[s.DEAL_NUMBER] + 1:,}, and max_deals is {max_deals:,}")


def checked_position(text: object, table: GameRules, max_deals: int) -> Reading:
    reading = read_position(text)
    check_same_game("the position", reading.rules.spec, table.spec)
    if reading.rules != table:
        raise InputError(f"the position has {reading.rules}, and the environment {table}")
    _check_playable("the position", reading.game_row(0), max_deals)
    return reading


def learners_seat(reading: Reading, fixed: int | None) -> int:
    """The learner's seat: the position's, or the environment's, or else the seat to act."""
    if None not in (fixed, reading.seat) and fixed != reading.seat:
        raise InputError(f"the position is seat {reading.seat}'s, and the environment has seat={fixed}")
    row = reading.game_row(0)
    seat = next(each for each in (reading.seat, fixed, row.item(s.TURN)) if each is not None)
    if reading.rules.spec.kernels.cards_held(row, seat) == 0:
        raise InputError(f"seat {seat} has played its last card of the position's deal; start from an earlier move")
    return seat


def checked_games(games: object) -> list[Game]:
    listed = sequence("games", games)
    for index, game in enumerate(listed):
        if not isinstance(game, Game):
            raise InputError(f"game {index} must be a Game, such as Game.from_position(text), not {shown(game)}")
    return listed


def playable_rows(games: list[Game], max_deals: int) -> s.Rows:
    rows = np.stack([game.row for game in games])
    for index in np.flatnonzero((rows[:, s.WINNERS] != 0) | (rows[:, s.DEAL_NUMBER] >= max_deals)):
        _check_playable(f"game {index}", rows[index], max_deals)
    for index in np.flatnonzero(rows[:, s.LEGAL] == 0):  # an episode ended there, but the match goes on
        rows[index, s.LEGAL] = games[0].spec.kernels.legal_actions(rows[index])
    return rows
