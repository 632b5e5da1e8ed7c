"""What seats see: views, observations, masks, histories and states, and a view's determinizations (worlds)."""

from types import ModuleType

from .. import state as s
from ..compiler import kernel, loop_of
from ..randomness import derive
from ..sampling import Census, Workspace
from ..state import Bytes, Ints, Row, Rows


@kernel
def first_off_turn(views: Rows, seats: Ints) -> int:
    """The index of the first view whose seat is not to act, or -1."""
    for i in range(len(views)):
        if views[i, s.LEGAL] == 0 or views[i, s.TURN] != seats[i]:
            return i
    return -1


def add_to(g: ModuleType) -> None:
    @loop_of(g, nogil=True)
    def blank_all(rows: Rows, seats: Ints, views: Rows) -> None:
        for i in range(len(rows)):
            g.blank(rows[i], seats[i], views[i])

    @loop_of(g)
    def observe(row: Row, seat: int, observation: Bytes, mask: Bytes) -> None:
        g.encode(row, seat, observation)
        g.write_mask(s.open_actions(row, seat), mask)

    @loop_of(g, nogil=True)
    def observe_all(views: Rows, seats: Ints, observations: Bytes, masks: Bytes) -> None:
        for i in range(len(views)):
            g.encode(views[i], seats[i], observations[i])
            g.write_mask(views[i, s.LEGAL], masks[i])

    @loop_of(g, nogil=True)
    def write_masks(rows: Rows, masks: Bytes) -> None:
        for i in range(len(rows)):
            g.write_mask(rows[i, s.LEGAL], masks[i])

    @loop_of(g, nogil=True)
    def encode_states(rows: Rows, seats: Ints, states: Bytes) -> None:
        for i in range(len(rows)):
            g.encode(rows[i], seats[i], states[i])
            g.encode_hidden_cards(rows[i], seats[i], states[i])

    @loop_of(g, nogil=True)
    def write_histories(views: Rows, seats: Ints, out: Bytes) -> None:
        """Write each view's moves as rows of (relative seat, action), padded with -1."""
        for i in range(len(views)):
            view = views[i]
            for index in range(g.MAX_MOVES):
                made, seat = index < view[s.MOVE_COUNT], s.packed_seat(view, g.MOVES, g.MOVE_BITS, index)
                out[i, index, 0] = s.relative(seat, seats[i], view[s.PLAYERS]) if made else -1
                out[i, index, 1] = s.packed_action(view, g.MOVES, g.MOVE_BITS, index) if made else -1

    @loop_of(g)
    def sample_world(view: Row, seat: int, work: Workspace, census: Census, key: int, world: Row) -> None:
        """Write one uniformly random world of a view. `census` and `work` come from `count_worlds`."""
        # A view has fewer than 2**42 worlds, so a 63-bit word's remainder is uniform to a part in a million.
        number = (derive(key, 0) & 0x7FFFFFFFFFFFFFFF) % census[0]
        g.deal_world(view, seat, work, census, number, derive(key, 2), world)
        world[s.SEED] = derive(key, 1)

    @loop_of(g, nogil=True)
    def sample_worlds(views: Rows, seats: Ints, key: int, work: Workspace, worlds: Ints) -> None:
        """Fill `worlds`, of shape (views, samples, row), with determinizations of the views."""
        for i in range(len(views)):
            census = g.count_worlds(views[i], seats[i], work)
            for sample in range(worlds.shape[1]):
                g.sample_world(views[i], seats[i], work, census, derive(derive(key, i), sample), worlds[i, sample])
