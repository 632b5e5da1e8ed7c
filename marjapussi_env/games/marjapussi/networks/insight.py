"""The built-in network `insight`, which is the default."""

from torch import Tensor, nn

from marjapussi_env.nn.layers import Block, ValueHead, mean_suit, to_suits

from ..kernels.insight_layout import DEAL_SIZE, SUIT_SIZE
from ..rules import Rules
from .action_head import ActionHead


class InsightTrunk(nn.Module):
    """The layers that turn insight into features of shape (n, 4 suits, width)."""

    inputs: tuple[str, ...] = ("suit_insight", "deal_insight")

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.suit_input = nn.Linear(SUIT_SIZE, width, bias=False)
        self.deal_input = nn.Linear(DEAL_SIZE, 2 * width)
        self.context = nn.Linear(2 * width, width)
        self.gain = nn.Linear(2 * width, width)
        self.blocks = nn.ModuleList(Block(width) for _ in range(blocks))
        nn.init.zeros_(self.gain.weight)
        nn.init.ones_(self.gain.bias)

    def forward(self, suit_insight: Tensor, deal_insight: Tensor) -> Tensor:
        deal = self.deal_input(deal_insight).relu_()
        suits = self.suit_input(suit_insight).add_(to_suits(self.context(deal))).relu_()
        *early, last = self.blocks
        for block in early:
            suits = block(suits)
        # Multiplicative conditioning, as in FiLM (Perez et al., 2018): the score can reverse what a card is worth.
        return last(suits * to_suits(self.gain(deal)))


class InsightNetwork(nn.Module):
    """A policy and value network over insight. It returns logits, values and the trunk's features."""

    inputs = (*InsightTrunk.inputs, "places")
    heads = ("policy", "value.out")
    pure = True

    def __init__(self, rules: Rules, width: int, blocks: int) -> None:
        super().__init__()
        self.trunk = InsightTrunk(width, blocks)
        self.policy = ActionHead(width)
        self.value = ValueHead(width, rules.sides)

    def forward(self, suit_insight: Tensor, deal_insight: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.trunk(suit_insight, deal_insight)
        pooled = mean_suit(features)
        return self.policy(features, pooled).gather(1, places), self.value(pooled), features
