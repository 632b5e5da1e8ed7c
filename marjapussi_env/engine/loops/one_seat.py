"""The loops of single-agent environments, in which the learner holds one seat and opponents hold the others."""

from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from .. import state as s
from ..compiler import loop_of
from ..randomness import SEAT_STREAM, below, derive
from ..state import NO_ACTION, Flags, Ints, Rows

ANY_SEAT = -1


def add_to(g: ModuleType) -> None:
    @loop_of(g, nogil=True)
    def begin_episodes(
        rows: Rows, which: Ints, streams: Ints, start_scores: Ints, max_deals: int, seat: int, seats: Ints, new: Flags
    ) -> None:
        """Begin an episode in each game of `which`: its next deal, or else its next match.

        A match begins where `new` is set or the old one is over, and `new` is then set.
        """
        for n in range(len(which)):
            i = which[n]
            row = rows[i]
            if new[n] or not g.resume_match(row, row[s.LEGAL] != 0, max_deals):
                g.start_next_match(row, streams[i], start_scores)
                seats[i] = below(derive(row[s.SEED], SEAT_STREAM), row[s.PLAYERS]) if seat == ANY_SEAT else seat
                new[n] = True

    @loop_of(g, nogil=True)
    def play_on(
        options: tuple[bool, bool, bool, int],
        rows: Rows,
        seats: Ints,
        always_asked: Ints,
        rewards: NDArray[np.float64],
        terminated: Flags,
        truncated: Flags,
        which: Ints,
        actions: Ints,
        views: Rows,
    ) -> int:
        """Make the moves of the games in `which`, and the forced moves of all but the `always_asked` seats.

        Games that then wait for an opponent move to the front of `which`, with its view, and their number is returned.
        An illegal move forfeits the match. A terminated episode is left with no legal action. A truncated one
        plays on to the learner's next turn, so that its last observation is a decision to bootstrap from.
        """
        deal_episodes, by_points, skip_forced, max_deals = options
        waiting = 0
        for n in range(len(which)):
            i, action = which[n], actions[n]
            row, learner = rows[i], 1 << seats[i]
            asked = always_asked[i] | (0 if skip_forced else learner)
            forfeited = action != NO_ACTION and not g.allows(row[s.LEGAL], action)
            if forfeited:
                g.forfeit(row)
            while forfeited or g.advance(row, action, asked | learner * truncated[i]):
                action, forfeited = NO_ACTION, False
                terminated[i], truncated[i] = g.settle(row, deal_episodes, max_deals)
                rewards[i] += g.reward(row, seats[i], by_points)
                if terminated[i]:
                    row[s.LEGAL] = 0
            if row[s.LEGAL] and row[s.TURN] != seats[i]:
                g.blank(row, row[s.TURN], views[waiting])
                which[waiting] = i
                waiting += 1
        return waiting
