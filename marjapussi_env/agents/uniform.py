"""The `random` agent."""

import numpy as np

from ..engine.playout import random_actions
from ..engine.state import Ints
from ..game.game import ViewBatch
from ..game.rows import rows_of
from .base import BatchAgent


class RandomAgent(BatchAgent):
    """Every legal action is equally likely."""

    name = "random"

    def _choose(self, views: ViewBatch, key: int) -> Ints:
        actions = np.empty(len(views), np.int64)
        random_actions(rows_of(views), key, actions)
        return actions
