"""Finished deals of Huutopussi as arrays: what a reward is made from."""

import numpy as np

from marjapussi_env.game.deals import Deals

from .kernels import state as s


class HuutopussiDeals(Deals):
    """What Huutopussi adds to every game's `Deals`."""

    __slots__ = ()

    @property
    def declarer(self) -> s.Ints:
        """The seat that won the auction, or -1 if everyone passed."""
        return self._word(s.LAST_DECLARER)

    @property
    def declared(self) -> s.Flags:
        """By side: whether the declarer was of it."""
        declarer = self.declarer[:, None]
        return (declarer != s.NOBODY) & (declarer % self.rules.sides == np.arange(self.rules.sides))

    @property
    def bid_first(self) -> s.Flags:
        """By side: whether it made the auction's first bid."""
        seats = self._word(s.LAST_FIRST_BIDDER)[:, None]
        return (seats | seats >> self.rules.sides) >> np.arange(self.rules.sides) & 1 == 1

    @property
    def bid(self) -> s.Ints:
        """The winning bid, or 0."""
        return self._word(s.LAST_BID)

    @property
    def contract(self) -> s.Ints:
        """The contract, or 0."""
        return self._word(s.LAST_CONTRACT)

    @property
    def made(self) -> s.Flags:
        """Whether there was a contract, and it was made."""
        return (self.declared & (self.points >= self.contract[:, None])).sum(axis=1) > 0

    @property
    def marriage_points(self) -> s.Ints:
        """By side: the part of its `points` that came from marriages."""
        return self._by_side(s.LAST_MARRIAGE_POINTS)

    @property
    def tricks(self) -> s.Ints:
        """By side: the tricks that it took."""
        return self._by_side(s.LAST_TRICKS)
