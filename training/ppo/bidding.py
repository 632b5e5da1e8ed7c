"""The help that self-play needs in a game with an auction.

At first nearly every contract fails, so all seats learn to pass. Then nobody practises the exchange or playing for a
contract, and passing stays right for ever. A bonus for the first bid keeps the practice going until contracts pay.
One for declaring would do that too, but the seats would bid each other up for it, and practise hopeless contracts.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from marjapussi_env.game.deals import Deals
from marjapussi_env.game.rules import GameRules

from ..config import Config

_LATEST_FADE = 0.75  # the share of a run by which the bonus is gone, however short the run
_ENOUGH_CONTRACTS, _FAR_TOO_FEW = 0.7, 0.35  # as shares of the deals
_LEAST_DEALS_A_GAME = 0.1
_NEXT_BID = 0.75  # a bid's weight in exploration, as a share of the weight of the bid below it


def is_fair_sample(deals: float, games: int) -> bool:
    """Whether an update's deals show how the games are bid. Of games that begin together, short auctions end first."""
    return deals >= _LEAST_DEALS_A_GAME * games


class BidBonus(NamedTuple):
    """The range of an update's bonus, in points. Contracts pay later for a slow learner, so it needs help longer."""

    least: float = 0
    most: float = 0

    def points(self, deals: Deals, games: int) -> float:
        """The bonus for these deals of so many games: the least, unless too few of them have a contract."""
        if self.least == self.most or not is_fair_sample(len(deals), games):
            return self.least
        auction = deals.rules.spec.part("auction")
        with_contract = auction.metrics(*auction.totals(deals))["deals/with_contract"]
        return float(np.interp(with_contract, [_FAR_TOO_FEW, _ENOUGH_CONTRACTS], [self.most, self.least]))


NO_BONUS = BidBonus()


def bid_bonus(config: Config, steps: int, progress: float) -> BidBonus:
    """The bonus after so many decisions. Both ends of its range fade linearly to 0."""
    if not config.variant.spec.has("auction"):
        return NO_BONUS
    latest = progress / _LATEST_FADE
    earliest = max(steps / config.play.bid_bonus_steps, latest)
    return BidBonus(*(config.play.bid_bonus * max(1 - faded, 0) for faded in (earliest, latest)))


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
