"""The built-in network `observation`, which reads the observation alone. `pretrained-v1` is one."""

import numpy as np
import torch
from torch import Tensor, nn

from marjapussi_env.engine.cards import RANKS, SUITS
from marjapussi_env.engine.insight import SUIT_SLOTS, SUITS_SLOTS
from marjapussi_env.engine.layout import highs_of, size_of
from marjapussi_env.nn.insight_network import ActionHead
from marjapussi_env.nn.layers import Block, ValueHead, by_suit, mean_suit, to_suits

from ..kernels.layout import CARD_FIELDS, GLOBAL_FIELDS, SUIT_FIELDS
from ..rules import Rules

_CARDS_END = size_of(CARD_FIELDS)
_SUITS_END = _CARDS_END + size_of(SUIT_FIELDS)


def _slots_by_rank() -> Tensor:
    """For each action id, its slot among the logits of `ActionHead`, with each suit's cards in order of rank."""
    suits = torch.arange(SUITS_SLOTS).view(SUITS, SUIT_SLOTS)
    ask_whole, answers = torch.tensor([SUITS_SLOTS]), torch.tensor([SUITS_SLOTS + 1, SUITS_SLOTS + 2])
    return torch.cat([suits[:, :RANKS].flatten(), suits[:, RANKS], ask_whole, suits[:, RANKS + 1], answers])


class ObservationNetwork(nn.Module):
    """A policy and value network over the observation. It returns logits, values and features by suit."""

    heads = ("policy", "value.out")
    pure = True
    scale: Tensor
    slots: Tensor

    def __init__(self, rules: Rules, width: int, blocks: int) -> None:
        super().__init__()
        self.suit_input = nn.Linear(_SUITS_END // SUITS, width, bias=False)
        self.table_input = nn.Linear(size_of(GLOBAL_FIELDS), width)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))
        self.policy = ActionHead(width)
        self.value = ValueHead(width, rules.sides)
        scale = np.minimum(1, 3 / highs_of(GLOBAL_FIELDS))  # counts end up between 0 and 3
        self.register_buffer("scale", torch.from_numpy(scale.astype(np.float32)), persistent=False)
        self.register_buffer("slots", _slots_by_rank(), persistent=False)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        overall = self.table_input(observation[:, _SUITS_END : _SUITS_END + len(self.scale)] * self.scale)
        plain = observation.to(overall.dtype)
        each_suit = torch.cat([by_suit(plain[:, :_CARDS_END], RANKS), by_suit(plain[:, _CARDS_END:_SUITS_END], 1)], 2)
        features = self.blocks((self.suit_input(each_suit) + to_suits(overall)).relu_())
        pooled = mean_suit(features)
        logits = self.policy(features, pooled).index_select(1, self.slots)
        return logits, self.value(pooled), features
