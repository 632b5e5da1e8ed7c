"""The built-in network `insight`, which is the default."""

import torch
from torch import Tensor, nn

from marjapussi_env.nn.insight_network import ActionHead, InsightTrunk
from marjapussi_env.nn.layers import ValueHead, mean_suit

from ..kernels.state import PASS
from ..rules import HuutopussiRules
from .bid_head import BidHead


class InsightNetwork(nn.Module):
    """A policy and value network over insight. It returns logits, values and the trunk's features."""

    inputs = (*InsightTrunk.inputs, "places")
    heads = ("policy", "bids.of_jump", "bids.of_level", "value.out")
    pure = True

    def __init__(self, rules: HuutopussiRules, width: int, blocks: int) -> None:
        super().__init__()
        self.trunk = InsightTrunk(rules, width, blocks)
        self.policy = ActionHead(width)
        self.bids = BidHead(width)
        self.value = ValueHead(width, rules.sides)

    def forward(self, suit_insight: Tensor, deal_insight: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.trunk(suit_insight, deal_insight)
        pooled = mean_suit(features)
        plays = self.policy(features, pooled).gather(1, places[:, :PASS])
        return torch.cat([plays.float(), self.bids(pooled, places[:, PASS:])], 1), self.value(pooled), features
