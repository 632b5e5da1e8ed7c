"""The layer that gives the logits of Marjapussi's built-in networks."""

import torch
from torch import Tensor, nn

from ..kernels.insight_layout import SUIT_SLOTS, SUITS_SLOTS
from ..kernels.state import ACTIONS


class ActionHead(nn.Module):
    """The policy head. Its logits are in slots, which the network then reorders into action ids.

    Each suit has a slot for each of its nine cards, for marrying it and for asking half in it. Ask whole, no and yes
    follow.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_suit = nn.Linear(width, SUIT_SLOTS)
        self.of_table = nn.Linear(width, ACTIONS - SUITS_SLOTS)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, suits: Tensor, pooled: Tensor) -> Tensor:
        return torch.cat([self.of_suit(suits).flatten(1), self.of_table(pooled)], 1)
