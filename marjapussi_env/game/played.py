"""The finished deals of a match as rows and moves, which is how a `Record` holds them, and replaying such moves."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np

from ..engine import state as s
from .game import Game
from .notation import IllegalActionError, Notation

MAX_RECORD_DEALS = 10_000


class PlayedDeals(NamedTuple):
    rows: s.Rows  # the game before each deal's first move, and then after the last deal
    moves: tuple[bytes, ...]  # each deal's action ids

    @classmethod
    def of(cls, deals: Sequence[tuple[s.Row, bytes]], end: s.Row) -> Self:
        return cls(np.array([*(start for start, _ in deals), end]), tuple(moves for _, moves in deals))


def leading_ids(notation: Notation, actions: Iterable[object]) -> bytes:
    """The actions' ids, up to the first value that is no action. The caller reports that one when play reaches it."""
    ids = bytearray()
    with suppress(IllegalActionError):
        for action in actions:
            ids.append(notation.id(action))
    return bytes(ids)


def play_deal(game: Game, moves: bytes) -> tuple[int, bool]:
    """Play until the deal ends or a move is illegal. Returns the number of moves made, and whether the deal ended."""
    return game.spec.kernels.apply_to_end_of_deal(game.row, np.frombuffer(moves, np.int8))


def has_scored(game: Game, start: Game) -> bool:
    """Whether the deal that began at `start` is over."""
    return game.deal_number != start.deal_number or bool(game.row[s.WINNERS])


def finished_deal(game: Game, last_card: int) -> Game:
    """A copy after the deal's last card, which must be legal: scored, but not dealt again."""
    finished = game.clone()
    game.spec.kernels.move(finished.row, last_card)
    return finished
