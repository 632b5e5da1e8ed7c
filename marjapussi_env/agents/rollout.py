"""The `rollout` baseline: flat Monte Carlo. It is frozen, so that results against it stay comparable."""

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.bits import lowest, without_lowest
from ..engine.cards import ACTIONS
from ..engine.compiler import kernel
from ..engine.legality import is_forced
from ..engine.moves import move
from ..engine.playout import play_out
from ..engine.randomness import derive
from ..engine.rewards import lead, win_reward
from ..engine.sampling import Workspace, count_worlds, sample_world, workspace
from ..engine.state import Ints, Row, Rows
from ..game.game import ViewBatch
from ..game.rows import rows_of
from .base import BatchAgent

WORLDS = 64


@kernel
def outcome(row: Row, side: int) -> float:
    """What a scored deal is worth to a side."""
    return win_reward(row, side) if row[s.WINNERS] else lead(row, s.SCORES, side) / (16 * (row[s.SIDES] - 1))


@kernel(nogil=True)
def _add_outcomes(views: Rows, key: int, work: Workspace, scratch: Rows, totals: NDArray[np.float64]) -> None:
    world, trial = scratch[0], scratch[1]
    for i in range(len(views)):
        view, seat = views[i], views[i, s.TURN]
        if is_forced(view):
            continue
        census = count_worlds(view, seat, work)
        for sample in range(WORLDS):
            sample_world(view, seat, work, census, derive(derive(key, i), sample), world)
            actions = view[s.LEGAL]
            while actions:
                s.copy_row(world, trial)
                move(trial, lowest(actions))
                play_out(trial, world[s.SEED])
                totals[i, lowest(actions)] += outcome(trial, s.side_of(view, seat))
                actions = without_lowest(actions)


class RolloutAgent(BatchAgent):
    """Tries each legal action in the same 64 sampled worlds, with random play to the end of the deal."""

    name = "rollout"
    chunk_sets = 32

    def _choose(self, views: ViewBatch, key: int) -> Ints:
        totals = np.zeros((len(views), ACTIONS))
        _add_outcomes(rows_of(views), key, workspace(), np.empty((2, s.ROW_SIZE), np.int64), totals)
        return np.where(views.action_mask, totals, -np.inf).argmax(axis=1)
