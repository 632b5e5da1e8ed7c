"""A model that is forbidden to bid, which shows what its bidding is worth.

marjapussi eval pretrained benchmarks.never_bids:NeverBids --game huutopussi
"""

import numpy as np
from numpy.typing import NDArray

import marjapussi_env as mp


class NeverBids:
    """An agent that passes in every auction, and otherwise plays as `model` does."""

    def __init__(self, rules: mp.HuutopussiRules, seed: int, model: str = "pretrained") -> None:
        self._model, self._pass = mp.load_agent(model, rules, seed), mp.action_id("pass", rules)

    def act_batch(self, views: mp.ViewBatch) -> NDArray[np.int64]:
        return np.where(views.action_mask[:, self._pass], self._pass, self._model.act_batch(views))
