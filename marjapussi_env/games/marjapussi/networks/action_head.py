"""The layer that gives the logits of Marjapussi's built-in networks."""

import torch
from torch import Tensor, nn

from ..kernels.insight_layout import SUIT_SLOTS, SUITS_SLOTS
from ..kernels.state import ACTIONS


class ActionHead(nn.Module):
    """Logits in slots: for each suit its nine cards, marrying it and asking half in it; then ask whole, no and yes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_suit = nn.Linear(width, SUIT_SLOTS)
        self.of_table = nn.Linear(width, ACTIONS - SUITS_SLOTS)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, suits: Tensor, pooled: Tensor) -> Tensor:
        return torch.cat([self.of_suit(suits).flatten(1), self.of_table(pooled)], 1)
