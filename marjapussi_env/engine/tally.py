"""Playing the arena's matches: no restarts, and a tally of how each deal was scored."""

from . import state as s
from .bits import has
from .compiler import kernel
from .dealing import start_match
from .moves import NO_ACTION
from .state import Ints, Row, Rows
from .turns import advance, settle

# The columns of a side's tally.
DEALS, POINTS, TRUMPS, LAST_TRICKS, CARDS, OVERSHOOTS, PORVOOS, TALLIES = range(8)


@kernel
def _tally_deal(row: Row, tally: Ints) -> None:
    for side in range(row[s.SIDES]):
        tally[side, DEALS] += 1
        tally[side, POINTS] += row[s.LAST_POINTS + side]
        tally[side, TRUMPS] += side == row[s.LAST_TRUMPS_SIDE]
        tally[side, LAST_TRICKS] += side == row[s.LAST_TRICK_SIDE]
        tally[side, CARDS] += side == row[s.LAST_CARDS_SIDE]
        tally[side, OVERSHOOTS] += row[s.LAST_SCORES + side] + row[s.LAST_POINTS + side] > s.GOAL
        tally[side, PORVOOS] += has(row[s.LAST_PORVOO], side)


@kernel(nogil=True)
def start_all(rows: Rows, seeds: Ints, scores: Ints) -> None:
    for i in range(len(rows)):
        start_match(rows[i], seeds[i], scores)


@kernel(nogil=True)
def advance_all(rows: Rows, actions: Ints, always_asked: Ints, max_deals: int, tallies: Ints) -> None:
    """Make each game's legal move, if it has one, and then the forced moves of all but the `always_asked` seats.

    A match that reaches `max_deals` is left with no legal action, like one that is won.
    """
    for i in range(len(rows)):
        row, action = rows[i], actions[i]
        while advance(row, action, always_asked[i]):
            action = NO_ACTION
            _tally_deal(row, tallies[i])
            _, truncated = settle(row, False, max_deals)
            if truncated:
                row[s.LEGAL] = 0
