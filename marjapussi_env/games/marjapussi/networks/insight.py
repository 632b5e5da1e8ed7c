"""The built-in network `insight`, which is the default."""

from torch import Tensor, nn

from marjapussi_env.nn.insight_network import ActionHead, InsightTrunk
from marjapussi_env.nn.layers import ValueHead, mean_suit

from ..rules import Rules


class InsightNetwork(nn.Module):
    """A policy and value network over insight. It returns logits, values and the trunk's features."""

    inputs = (*InsightTrunk.inputs, "places")
    heads = ("policy", "value.out")
    pure = True

    def __init__(self, rules: Rules, width: int, blocks: int) -> None:
        super().__init__()
        self.trunk = InsightTrunk(rules, width, blocks)
        self.policy = ActionHead(width)
        self.value = ValueHead(width, rules.sides)

    def forward(self, suit_insight: Tensor, deal_insight: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.trunk(suit_insight, deal_insight)
        pooled = mean_suit(features)
        return self.policy(features, pooled).gather(1, places), self.value(pooled), features
