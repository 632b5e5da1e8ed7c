"""Finished deals as arrays: what a reward is made from."""

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from .rules import Rules


class Deals:
    """Deals that just ended, with a row each. Arrays by side are (n, sides), and each read makes a fresh one.

    Seats and sides are those of the table, and -1 is nobody.
    """

    __slots__ = ("_indices", "_rows", "_table")

    def __init__(self, table: Rules, rows: s.Rows, indices: NDArray[np.intp]) -> None:
        # The rows have been dealt again, unless their match is won.
        self._table, self._rows, self._indices = table, rows, indices

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Deals: {len(self)} just ended>"

    def _word(self, field: int) -> s.Ints:
        return self._rows[:, field].copy()

    def _by_side(self, field: int) -> s.Ints:
        return self._rows[:, field : field + self._table.sides].copy()

    def _sides_in(self, field: int) -> NDArray[np.bool_]:
        return self._rows[:, field, None] >> np.arange(self._table.sides) & 1 == 1

    def _tally(self, tally: tuple[int, int]) -> s.Ints:
        return s.tally_in(self._rows[:, s.LAST_TALLIES, None], tally, np.arange(self._table.sides))

    @property
    def indices(self) -> s.Ints:
        """Their games' places in the batch, in order."""
        return self._indices.astype(np.int64)

    @property
    def scores_before(self) -> s.Ints:
        """By side."""
        return self._by_side(s.LAST_SCORES)

    @property
    def points(self) -> s.Ints:
        """By side: what it earned, before any fall to 7 or to 0."""
        return self._by_side(s.LAST_POINTS)

    @property
    def scores(self) -> s.Ints:
        """By side, after the deal."""
        return self._by_side(s.SCORES)

    @property
    def trumps(self) -> s.Ints:
        """The side that made them."""
        return self._word(s.LAST_TRUMPS_SIDE)

    @property
    def last_trick(self) -> s.Ints:
        """The side that took it."""
        return self._word(s.LAST_TRICK_SIDE)

    @property
    def cards(self) -> s.Ints:
        """The side that got the point for cards, or -1 if it was carried."""
        return self._word(s.LAST_CARDS_SIDE)

    @property
    def carry(self) -> s.Ints:
        """The carried points that were at stake."""
        return self._word(s.LAST_CARRY)

    @property
    def porvoo(self) -> NDArray[np.bool_]:
        """By side: whether it took no trick, and fell to 0."""
        return self._sides_in(s.LAST_PORVOO)

    @property
    def winners(self) -> NDArray[np.bool_]:
        """By side: whether it won the match with this deal."""
        return self._sides_in(s.WINNERS)

    @property
    def forfeited(self) -> NDArray[np.bool_]:
        """By side: whether its illegal move ended the match."""
        return (self._rows[:, s.LAST_TRICK_SIDE, None] == s.NOBODY) & ~self.winners

    @property
    def mattis(self) -> s.Ints:
        """By side: the aces and tens in its tricks and discards."""
        return self._tally(s.MATTIS_TALLY)

    @property
    def court_points(self) -> s.Ints:
        """By side: K 4, Q 3 and J 2 in its tricks and discards."""
        return self._tally(s.COURTS_TALLY)

    @property
    def tricks(self) -> s.Ints:
        """By side."""
        return self._tally(s.TRICKS_TALLY)

    @property
    def forehand(self) -> s.Ints:
        """The seat that led the first trick."""
        return np.where(self._rows[:, s.WINNERS], self._rows[:, s.FOREHAND], self._rows[:, s.DEALER])

    @property
    def next_forehand(self) -> s.Ints:
        """The seat that leads in the next deal, if the match goes on."""
        return (self.forehand + 1) % self._table.players

    @property
    def next_carry(self) -> s.Ints:
        """The carried points at stake in the next deal."""
        return self._word(s.CARRY)
