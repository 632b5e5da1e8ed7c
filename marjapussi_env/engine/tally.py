"""Playing the arena's matches: no restarts, and a tally of how each deal was scored."""

from . import state as s
from .bits import has
from .compiler import kernel
from .dealing import start_match
from .moves import NO_ACTION
from .state import Bytes, Ints, Row, Rows
from .turns import advance, settle

# The columns of a tally. A side has one for each score that it may start a deal on.
DEALS, POINTS, TRUMPS, LAST_TRICKS, CARDS, OVERSHOOTS, PORVOOS, WINS, TALLIES = range(9)


@kernel
def _tally_deal(row: Row, tallies: Ints) -> None:
    for side in range(row[s.SIDES]):
        before = row[s.LAST_SCORES + side]
        tally = tallies[side, before]
        tally[DEALS] += 1
        tally[POINTS] += row[s.LAST_POINTS + side]
        tally[TRUMPS] += side == row[s.LAST_TRUMPS_SIDE]
        tally[LAST_TRICKS] += side == row[s.LAST_TRICK_SIDE]
        tally[CARDS] += side == row[s.LAST_CARDS_SIDE]
        tally[OVERSHOOTS] += before + row[s.LAST_POINTS + side] > s.GOAL
        tally[PORVOOS] += has(row[s.LAST_PORVOO], side)
        tally[WINS] += has(row[s.WINNERS], side)


@kernel(nogil=True)
def start_all(rows: Rows, seeds: Ints, scores: Ints) -> None:
    for i in range(len(rows)):
        start_match(rows[i], seeds[i], scores)


@kernel(nogil=True)
def advance_all(
    rows: Rows, actions: Ints, always_asked: Ints, max_deals: int, tallies: Ints, moves: Bytes, lengths: Ints
) -> None:
    """Make each game's legal move, if it has one, and then the forced moves of all but the `always_asked` seats.

    A deal that ends leaves its actions in `moves` and their number in `lengths`, which is otherwise 0. Forced moves
    never end a second one. A match that reaches `max_deals` is left with no legal action, like one that is won.
    """
    for i in range(len(rows)):
        row, action, lengths[i] = rows[i], actions[i], 0
        while advance(row, action, always_asked[i]):
            action, lengths[i] = NO_ACTION, row[s.MOVE_COUNT]
            for index in range(lengths[i]):
                moves[i, index] = s.action_of_move(row, index)
            _tally_deal(row, tallies[i])
            _, truncated = settle(row, False, max_deals)
            if truncated:
                row[s.LEGAL] = 0
