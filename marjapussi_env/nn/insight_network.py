"""The trunk and the policy head that every game's built-in networks share."""

import torch
from torch import Tensor, nn

from ..engine.cards import YES
from ..engine.insight import SUIT_SLOTS, SUITS_SLOTS
from ..engine.layout import size_of
from ..game.rules import GameRules
from .layers import Block, to_suits


class InsightTrunk(nn.Module):
    """The layers that turn insight into features of shape (n, 4 suits, width)."""

    inputs: tuple[str, ...] = ("suit_insight", "deal_insight")

    def __init__(self, rules: GameRules, width: int, blocks: int) -> None:
        super().__init__()
        layouts = rules.spec.part("insight").LAYOUTS
        self.suit_input = nn.Linear(size_of(layouts["suit_insight"]), width, bias=False)
        self.deal_input = nn.Linear(size_of(layouts["deal_insight"]), 2 * width)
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


class ActionHead(nn.Module):
    """The policy head for cards and marriages. Its logits are in slots, which a network reorders into action ids.

    Each suit has a slot for each of its nine cards, for marrying it and for asking half in it. Ask whole, no and yes
    follow.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_suit = nn.Linear(width, SUIT_SLOTS)
        self.of_table = nn.Linear(width, YES + 1 - SUITS_SLOTS)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, suits: Tensor, pooled: Tensor) -> Tensor:
        return torch.cat([self.of_suit(suits).flatten(1), self.of_table(pooled)], 1)
