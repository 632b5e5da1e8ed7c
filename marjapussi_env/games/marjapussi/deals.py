"""Finished deals of Marjapussi as arrays: what a reward is made from."""

from marjapussi_env.game.deals import Deals

from .kernels import state as s


class MarjapussiDeals(Deals):
    """Finished deals of Marjapussi, with its own results beside those of every game's `Deals`."""

    __slots__ = ()

    @property
    def trumps(self) -> s.Ints:
        """The side that made trumps."""
        return self._word(s.LAST_TRUMPS_SIDE)

    @property
    def cards(self) -> s.Ints:
        """The side that got the point for cards, or -1 if it was carried."""
        return self._word(s.LAST_CARDS_SIDE)

    @property
    def carry(self) -> s.Ints:
        """The carried points that were at stake."""
        return self._word(s.LAST_CARRY)

    @property
    def mattis(self) -> s.Ints:
        """By side: the aces and tens in its tricks and discards."""
        return self._by_side(s.LAST_MATTIS)

    @property
    def court_points(self) -> s.Ints:
        """By side: K 4, Q 3 and J 2 in its tricks and discards."""
        return self._by_side(s.LAST_COURT_POINTS)

    @property
    def tricks(self) -> s.Ints:
        """By side: the tricks that it took."""
        return self._by_side(s.LAST_TRICKS)

    @property
    def next_carry(self) -> s.Ints:
        """The carried points at stake in the next deal."""
        return self._word(s.CARRY)
