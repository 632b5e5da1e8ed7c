"""Playing the arena's matches: no restarts, and a tally of how each deal was scored."""

from types import ModuleType

from .. import state as s
from ..compiler import loop_of
from ..state import NO_ACTION, Bytes, Ints, Rows


def add_to(g: ModuleType) -> None:
    @loop_of(g, nogil=True)
    def start_all(rows: Rows, seeds: Ints, scores: Ints) -> None:
        for i in range(len(rows)):
            g.start_match(rows[i], seeds[i], scores)

    @loop_of(g, nogil=True)
    def advance_all(
        rows: Rows, actions: Ints, always_asked: Ints, max_deals: int, tallies: Ints, moves: Bytes, lengths: Ints
    ) -> None:
        """Make each game's legal move, if it has one, and then the forced moves of all but the `always_asked` seats.

        `always_asked` has a set of seats for each game. A deal that ends leaves its actions in `moves` and their number
        in `lengths`, which is otherwise 0. Forced moves never end a second deal. A match that reaches `max_deals` is
        left with no legal action, like a won one.
        """
        for i in range(len(rows)):
            row, action, lengths[i] = rows[i], actions[i], 0
            while g.advance(row, action, always_asked[i]):
                action, lengths[i] = NO_ACTION, row[s.MOVE_COUNT]
                for index in range(lengths[i]):
                    moves[i, index] = s.packed_action(row, g.MOVES, g.MOVE_BITS, index)
                g.tally_deal(row, tallies[i])
                _, truncated = g.settle(row, False, max_deals)
                if truncated:
                    row[s.LEGAL] = 0
