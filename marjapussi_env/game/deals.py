"""Finished deals as arrays: what a reward is made from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from .rules import GameRules


class Deals:
    """Deals that just ended, with a row each. Arrays by side are (n, sides), and each read makes a fresh one.

    Seats and sides are those of the table, and -1 is nobody. Each game adds fields of its own.
    """

    __slots__ = ("_indices", "rows", "rules")

    def __init__(self, rules: GameRules, rows: s.Rows, indices: NDArray[np.intp]) -> None:
        # Each row is already in its next deal, unless its match is won, and keeps the result in its LAST fields.
        self.rules, self.rows, self._indices = rules, rows, indices

    @staticmethod
    def joined(parts: Sequence["Deals"]) -> "Deals":
        """Several steps' deals as one. It is for this package."""
        rows, indices = np.concatenate([each.rows for each in parts]), np.concatenate([each.indices for each in parts])
        return type(parts[0])(parts[0].rules, rows, indices)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Deals: {len(self)} just ended>"

    def _word(self, field: int) -> s.Ints:
        return self.rows[:, field].copy()

    def _by_side(self, field: int) -> s.Ints:
        return self.rows[:, field : field + self.rules.sides].copy()

    def _sides_in(self, field: int) -> NDArray[np.bool_]:
        return self.rows[:, field, None] >> np.arange(self.rules.sides) & 1 == 1

    @property
    def indices(self) -> s.Ints:
        """The index of each deal's game in the batch, in rising order."""
        return self._indices.astype(np.int64)

    @property
    def scores_before(self) -> s.Ints:
        """By side: its score before the deal."""
        return self._by_side(s.LAST_SCORES)

    @property
    def points(self) -> s.Ints:
        """By side: what it earned in play, before the rules turned that into a score."""
        return self._by_side(s.LAST_POINTS)

    @property
    def scores(self) -> s.Ints:
        """By side: its score after the deal."""
        return self._by_side(s.SCORES)

    @property
    def last_trick(self) -> s.Ints:
        """The side that took the last trick."""
        return self._word(s.LAST_TRICK_SIDE)

    @property
    def porvoo(self) -> NDArray[np.bool_]:
        """By side: whether it went to Porvoo, for taking no trick."""
        return self._sides_in(s.LAST_PORVOO)

    @property
    def winners(self) -> NDArray[np.bool_]:
        """By side: whether it won the match with this deal."""
        return self._sides_in(s.WINNERS)

    @property
    def forfeited(self) -> NDArray[np.bool_]:
        """By side: whether its illegal move ended the match."""
        return (self.rows[:, s.LAST_TRICK_SIDE, None] == s.NOBODY) & ~self.winners

    @property
    def forehand(self) -> s.Ints:
        """The seat that acted first."""
        return np.where(self.rows[:, s.WINNERS], self.rows[:, s.FOREHAND], self.rows[:, s.DEALER])

    @property
    def next_forehand(self) -> s.Ints:
        """The seat that acts first in the next deal, if the match goes on."""
        return (self.forehand + 1) % self.rules.players
