"""A finished deal, as a record and its format both hold it."""

from typing import NamedTuple

from ..engine import state as s
from .game import Game

MAX_RECORD_DEALS = 10_000


class PlayedDeal(NamedTuple):
    start: Game
    moves: list[int]
    end: Game


def has_scored(game: Game, start: Game) -> bool:
    """Whether the deal that began at `start` is over."""
    return game.deal_number != start.deal_number or bool(game._row[s.WINNERS])
