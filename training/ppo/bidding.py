"""The help that self-play needs in a game with an auction.

At first nearly every contract fails, so all seats learn to pass. Then nobody practises the exchange or playing for a
contract, and passing stays right for ever. A bonus for the first bid keeps the practice going until contracts pay.
One for declaring would do that too, but the seats would bid each other up for it, and practise hopeless contracts.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from marjapussi_env.game.deals import Deals
from marjapussi_env.game.rules import GameRules

from ..config import Config

_LATEST_FADE = 0.75  # the share of a run by which the bonus is gone, however short the run
_NEXT_BID = 0.75  # a bid's weight in exploration, as a share of the weight of the bid below it


def bid_bonus(config: Config, steps: int, progress: float) -> float:
    """The bonus in points after so many decisions. It fades linearly to 0."""
    faded = max(steps / config.play.bid_bonus_steps, progress / _LATEST_FADE)
    return config.play.bid_bonus * max(1 - faded, 0) if config.variant.spec.has("auction") else 0


def bonus_rewards(deals: Deals, points: float, at_their_scores: bool) -> NDArray[np.floating]:
    """By side: the winning chance that changes hands if the side that bid first gets so many points more.

    That is the scale of the `chance` reward, to which the trainer brings all others. Those do not shrink as a match
    becomes one-sided, so without `at_their_scores` the bonus is valued as in an even match.
    """
    spec, sides = deals.rules.spec, deals.rules.sides
    chances = spec.part("equity").chances_before(deals.rows, sides) if at_their_scores else np.full(sides, 1 / sides)
    odds = chances * np.exp(deals.bid_first * points / spec.part("auction").POINTS_PER_LOGIT)  # type: ignore[attr-defined]
    return odds / odds.sum(axis=1, keepdims=True) - chances


def exploration_weights(rules: GameRules, masks: Tensor) -> Tensor:
    """How much each action is worth exploring: 1 if it is legal, but less for each legal bid that is lower.

    Dozens of bids are legal at once, and all but the lowest few are absurd.
    """
    legal = masks.float()
    if not rules.spec.has("auction"):
        return legal
    others, bids = legal.tensor_split([rules.spec.part("auction").FIRST_BID], dim=1)
    return torch.cat([others, bids * _NEXT_BID ** (bids.cumsum(1) - 1)], dim=1)
