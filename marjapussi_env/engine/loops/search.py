"""The loops of search with a policy: inferring how likely a sampled world is, and playing rollouts (trials) in it."""

from types import ModuleType

from .. import state as s
from ..compiler import loop_of
from ..randomness import derive
from ..state import Ints, Row, Rows
from .turns import NO_SEATS


def add_to(g: ModuleType) -> None:
    @loop_of(g)
    def rewind(world: Row, start: Row) -> None:
        """Write the world as it was before its deal's first move."""
        s.copy_row(world, start, g.ROW_SIZE)
        for seat in range(world[s.PLAYERS]):
            start[s.HANDS + seat] = g.dealt_hand(world, seat)
        g.open_deal(start)

    @loop_of(g, nogil=True)
    def others_decisions(
        worlds: Rows, viewer: int, scratch: Row, views: Rows, owners: Ints, chosen: Ints, as_good: Ints
    ) -> int:
        """Replay each world, write the view at each choice of a seat but the viewer's, and return their number.

        A policy can then give the likelihood of those choices. `owners` gets each view's world, and `chosen` the move
        made. Face-down cards have no order, so `as_good` gets the set of those still to be laid.
        """
        written = 0
        for index in range(len(worlds)):
            world = worlds[index]
            g.rewind(world, scratch)
            for number in range(world[s.MOVE_COUNT]):
                action = s.packed_action(world, g.MOVES, g.MOVE_BITS, number)
                if scratch[s.TURN] != viewer and not s.is_forced(scratch):
                    g.blank(scratch, scratch[s.TURN], views[written])
                    owners[written] = index
                    chosen[written], as_good[written] = action, g.face_down_to_come(world, scratch)
                    written += 1
                g.move(scratch, action)
        return written

    @loop_of(g, nogil=True)
    def advance_trials(trials: Rows, which: Ints, actions: Ints, views: Rows) -> int:
        """Make the moves of the trials in `which`, and the forced moves after them.

        Trials that then face a choice move to the front of `which`, with their views. Their number is returned.
        """
        waiting = 0
        for i in range(len(which)):
            trial = trials[which[i]]
            if not g.advance(trial, actions[i], NO_SEATS):
                g.blank(trial, trial[s.TURN], views[waiting])
                which[waiting] = which[i]
                waiting += 1
        return waiting

    @loop_of(g, nogil=True)
    def hash_rows(rows: Rows, hashes: Ints) -> None:
        """Hash each row, so that worlds which give a seat the same view can share one answer."""
        for i in range(len(rows)):
            mixed = 0
            for word in range(g.ROW_SIZE):
                mixed ^= derive(rows[i, word], word)
            hashes[i] = mixed
