"""The baselines' moves: random play, the game's heuristic, and flat Monte Carlo."""

from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from .. import state as s
from ..bits import lowest, without_lowest
from ..compiler import loop_of
from ..randomness import derive
from ..sampling import Workspace
from ..state import Ints, Row, Rows

ROLLOUT_WORLDS = 64


def add_to(g: ModuleType) -> None:
    @loop_of(g)
    def play_out(row: Row, key: int) -> None:
        """Play at random until the deal in the row has been scored."""
        while row[s.LEGAL]:
            g.move(row, g.pick_action(derive(key, row[s.MOVE_COUNT]), row[s.LEGAL]))

    @loop_of(g, nogil=True)
    def random_actions(views: Rows, key: int, actions: Ints) -> None:
        for i in range(len(views)):
            actions[i] = g.pick_action(derive(key, i), views[i, s.LEGAL])

    @loop_of(g, nogil=True)
    def heuristic_actions(views: Rows, actions: Ints) -> None:
        for i in range(len(views)):
            actions[i] = g.heuristic_action(views[i])

    @loop_of(g)
    def best_by_playouts(view: Row, key: int, work: Workspace, scratch: Rows, totals: NDArray[np.float64]) -> int:
        """The legal action with the best random playouts (flat Monte Carlo), all on the same sampled worlds."""
        world, trial, seat = scratch[0], scratch[1], view[s.TURN]
        for action in range(len(totals)):
            totals[action] = 0
        census = g.count_worlds(view, seat, work)
        for sample in range(ROLLOUT_WORLDS):
            g.sample_world(view, seat, work, census, derive(key, sample), world)
            actions = view[s.LEGAL]
            while actions:
                s.copy_row(world, trial, g.ROW_SIZE)
                g.move(trial, lowest(actions))
                g.play_out(trial, world[s.SEED])
                totals[lowest(actions)] += g.playout_value(trial, s.side_of(view, seat))
                actions = without_lowest(actions)
        best = lowest(view[s.LEGAL])
        for action in range(len(totals)):
            if g.allows(view[s.LEGAL], action) and totals[action] > totals[best]:
                best = action
        return best

    @loop_of(g, nogil=True)
    def rollout_actions(
        views: Rows, key: int, work: Workspace, scratch: Rows, totals: NDArray[np.float64], actions: Ints
    ) -> None:
        """Write the `rollout` baseline's move for each view. `scratch` holds two rows, and `totals` one per action."""
        for i in range(len(views)):
            if s.is_forced(views[i]):
                actions[i] = lowest(views[i, s.LEGAL])
            elif g.is_for_playouts(views[i]):
                actions[i] = g.best_by_playouts(views[i], derive(key, i), work, scratch, totals)
            else:
                actions[i] = g.heuristic_action(views[i])
