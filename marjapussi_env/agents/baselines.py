"""The baselines `random`, `heuristic` and `rollout`. Each game's are frozen, so that results stay comparable."""

from collections.abc import Sequence

import numpy as np

from ..engine.sampling import workspace
from ..engine.state import LEGAL, Ints
from ..game.game import ViewBatch
from .base import BatchAgent


class RandomAgent(BatchAgent):
    """Plays a uniformly random legal action."""

    name = "random"

    def _choose(self, views: ViewBatch, key: int) -> Ints:
        actions = np.empty(len(views), np.int64)
        views.spec.kernels.random_actions(views.rows, key, actions)
        return actions

    def act_by_keys(self, views: ViewBatch, keys: Sequence[int]) -> Ints:
        self._check_turns(views)
        return np.array(list(map(views.spec.kernels.pick_action, keys, views.rows[:, LEGAL].tolist())), np.int64)


class HeuristicAgent(BatchAgent):
    """Plays by a club player's rules of thumb."""

    name = "heuristic"
    is_stochastic = False

    def _choose(self, views: ViewBatch, key: int) -> Ints:
        actions = np.empty(len(views), np.int64)
        views.spec.kernels.heuristic_actions(views.rows, actions)
        return actions


class RolloutAgent(BatchAgent):
    """Flat Monte Carlo: it tries each legal action in the same 64 sampled worlds, and plays each out.

    In a game with an auction, it bids and exchanges cards as `heuristic` does.
    """

    name = "rollout"

    def _choose(self, views: ViewBatch, key: int) -> Ints:
        spec, actions = views.spec, np.empty(len(views), np.int64)
        scratch = np.empty((2, spec.kernels.ROW_SIZE), np.int64)
        spec.kernels.rollout_actions(views.rows, key, workspace(), scratch, np.empty(spec.actions), actions)
        return actions
