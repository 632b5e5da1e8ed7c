"""The built-in network `insight`, which is the default."""

from torch import Tensor, nn

from ..engine.insight_layout import DEAL_SIZE, SUIT_SIZE
from ..game.rules import Rules
from ..support.checks import InputError
from .layers import ActionHead, Block, ValueHead, mean_suit, to_suits


class InsightTrunk(nn.Module):
    """From insight to features, as (n, 4 suits, width)."""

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
        # The score can turn a prize into a danger, so it multiplies the units, and is not only added to them.
        return last(suits * to_suits(self.gain(deal)))


class InsightNetwork(nn.Module):
    inputs = (*InsightTrunk.inputs, "places")
    heads = ("policy", "value.out")

    def __init__(self, rules: Rules, width: int, blocks: int) -> None:
        super().__init__()
        self.trunk = InsightTrunk(width, blocks)
        self.policy = ActionHead(width)
        self.value = ValueHead(width, rules.sides)

    def forward(
        self, suit_insight: Tensor, deal_insight: Tensor | None = None, places: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        if deal_insight is None or places is None:  # called as release 1's network is, with observations and masks
            raise InputError(
                f"this network takes {', '.join(self.inputs)}, which an observation cannot give; "
                "call its agent's probabilities(views), or load pretrained-v1, whose network takes observations"
            )
        features = self.trunk(suit_insight, deal_insight)
        pooled = mean_suit(features)
        return self.policy(features, pooled).gather(1, places), self.value(pooled), features
