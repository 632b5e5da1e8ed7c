"""What a search with a policy needs from the engine: the decisions behind a world, and playing trials to the end."""

from . import state as s
from .compiler import kernel
from .dealing import open_deal
from .legality import is_forced
from .moves import move
from .randomness import derive
from .state import Ints, Row, Rows
from .turns import NO_SEATS, advance
from .views import blank


@kernel
def _rewind(world: Row, start: Row) -> None:
    s.copy_row(world, start)
    for seat in range(world[s.PLAYERS]):
        start[s.HANDS + seat] = s.dealt_hand(world, seat)
    open_deal(start)


@kernel(nogil=True)
def others_decisions(worlds: Rows, viewer: int, scratch: Row, views: Rows, owners: Ints, chosen: Ints) -> int:
    """Write the view of each choice that another seat had in each world, with the world's index, and count them.

    `chosen` is a set of actions: the move made or, since discards have no order, any discard still to come.
    """
    written = 0
    for index in range(len(worlds)):
        world = worlds[index]
        _rewind(world, scratch)
        for number in range(world[s.MOVE_COUNT]):
            action = s.action_of_move(world, number)
            if scratch[s.TURN] != viewer and not is_forced(scratch):
                blank(scratch, scratch[s.TURN], views[written])
                owners[written] = index
                discarding = scratch[s.PHASE] == s.DISCARD
                chosen[written] = world[s.DISCARDS] & ~scratch[s.DISCARDS] if discarding else 1 << action
                written += 1
            move(scratch, action)
    return written


@kernel(nogil=True)
def advance_trials(trials: Rows, which: Ints, actions: Ints, views: Rows) -> int:
    """Make the moves of the trials in `which`, and the forced moves after them.

    Those that then face a choice go to the front of `which`, with their views. Their number is returned.
    """
    waiting = 0
    for i in range(len(which)):
        trial = trials[which[i]]
        if not advance(trial, actions[i], NO_SEATS):
            blank(trial, trial[s.TURN], views[waiting])
            which[waiting] = which[i]
            waiting += 1
    return waiting


@kernel(nogil=True)
def hash_rows(rows: Rows, hashes: Ints) -> None:
    """Worlds that agree on a seat's cards give that seat the same view, and one answer serves them all."""
    for i in range(len(rows)):
        mixed = 0
        for word in range(s.ROW_SIZE):
            mixed ^= derive(rows[i, word], word)
        hashes[i] = mixed
