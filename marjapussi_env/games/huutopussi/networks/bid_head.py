"""The layer that gives the logits of the bids, in the auction and for the raise."""

import torch
from torch import Tensor, nn

from ..kernels.insight_layout import BID_SLOTS, JUMPS, PASS_SLOT
from ..kernels.state import BIDS

# What each step up takes off a bid's logit in an untrained network. With none, its auctions would end near 420.
_BID_SLOPE, _RAISE_SLOPE = 0.7, 0.35
_STEPS_PER_LEVEL = 3
_LEVELS = -(-BIDS // _STEPS_PER_LEVEL)


class BidHead(nn.Module):
    """An ordinal head, as in an adjacent-category logit model: each bid's logit is the one below it, plus a step.

    The step is the sum of a term for the size of the jump, which can carry a signal, and one for the level reached,
    which can stand for what the hand is worth. So a lesson about one bid holds for all above it. `pass` has logit 0.
    """

    slopes: Tensor
    levels: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        self.of_jump = nn.Linear(width, 2 * JUMPS)
        self.of_level = nn.Linear(width, _LEVELS)
        for parameter in (*self.of_jump.parameters(), *self.of_level.parameters()):
            nn.init.zeros_(parameter)
        self.register_buffer(
            "slopes", torch.tensor([_BID_SLOPE, _RAISE_SLOPE]).repeat_interleave(JUMPS), persistent=False
        )
        self.register_buffer("levels", torch.arange(BIDS) // _STEPS_PER_LEVEL, persistent=False)

    def forward(self, pooled: Tensor, places: Tensor) -> Tensor:
        """The logits of `pass` and the bids, from those actions' `places`."""
        hidden, slots = self.hidden(pooled).relu_(), places[:, 1:]
        by_jump = (self.of_jump(hidden).float() - self.slopes).gather(1, (slots - BID_SLOTS).clamp(min=0))
        by_level = self.of_level(hidden).float().index_select(1, self.levels) / _STEPS_PER_LEVEL
        steps = (by_jump + by_level) * (slots != PASS_SLOT)
        return nn.functional.pad(steps.cumsum(1), (1, 0))
