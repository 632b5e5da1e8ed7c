"""The policy network. It shares its weights across the four suits, so what it learns about one holds for all."""

import numpy as np
import torch
from torch import Tensor, nn

from ..engine.cards import RANKS, SUITS
from ..engine.layout import CARD_FIELDS, GLOBAL_FIELDS, SUIT_FIELDS, highs_of, size_of

CARDS_END = size_of(CARD_FIELDS)
SUITS_END = CARDS_END + size_of(SUIT_FIELDS)
# Finite, so that a probability of zero times its logarithm is zero and not NaN.
MASKED = -1e9


def by_suit(fields: Tensor, per_suit: int) -> Tensor:
    """(n, fields × 4 suits × per_suit) as (n, 4 suits, fields × per_suit)."""
    return fields.unflatten(1, (-1, SUITS, per_suit)).transpose(1, 2).flatten(2)


def mean_suit(suits: Tensor) -> Tensor:
    return suits.sum(1) / SUITS  # torch's own mean would first copy bfloat16 to float32


class Block(nn.Module):
    """A residual layer applied to each suit, which also sees the mean of all four."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width, bias=False)
        self.pooled = nn.Linear(width, width)
        self.out = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.out.weight)  # starting as the identity keeps a deep stack stable without normalisation

    def forward(self, suits: Tensor) -> Tensor:
        return suits + self.out((self.own(suits) + self.pooled(mean_suit(suits))[:, None]).relu_())


class ActionHead(nn.Module):
    """`outputs` numbers for each of the 47 actions, as (n, outputs, 47)."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.of_suit = nn.Linear(width, outputs * (RANKS + 2))  # its cards, marrying it, and asking half in it
        self.of_table = nn.Linear(width, outputs * 3)  # ask whole, no, yes
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, suits: Tensor) -> Tensor:
        suit = self.of_suit(suits).unflatten(2, (-1, RANKS + 2)).transpose(1, 2)
        overall = self.of_table(mean_suit(suits)).unflatten(1, (-1, 3))
        cards, marry, ask_half = suit[..., :RANKS].flatten(2), suit[..., RANKS], suit[..., RANKS + 1]
        return torch.cat([cards, marry, overall[..., :1], ask_half, overall[..., 1:]], 2).float()


class ValueHead(nn.Module):
    """How much each side's chance of winning the match will change by the end of the deal, the viewer's side first."""

    def __init__(self, width: int, sides: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        self.out = nn.Linear(width, sides)
        nn.init.zeros_(self.out.weight)

    def forward(self, suits: Tensor) -> Tensor:
        changes = self.out(self.hidden(mean_suit(suits)).relu_()).float()
        return changes - changes.mean(1, keepdim=True)  # chances add up to one, so changes add up to zero


class Network(nn.Module):
    scale: Tensor

    def __init__(self, sides: int, width: int, blocks: int) -> None:
        super().__init__()
        self.sides, self.width = sides, width
        self.suit_input = nn.Linear(SUITS_END // SUITS, width, bias=False)
        self.table_input = nn.Linear(size_of(GLOBAL_FIELDS), width)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))
        self.policy = ActionHead(width, 1)
        self.value = ValueHead(width, sides)
        scale = np.minimum(1, 3 / highs_of(GLOBAL_FIELDS))  # counts end up between 0 and 3
        self.register_buffer("scale", torch.from_numpy(scale.astype(np.float32)), persistent=False)

    def features(self, observations: Tensor) -> Tensor:
        """(n, 4 suits, width), from observations or states of any dtype."""
        cards, suits = observations[:, :CARDS_END], observations[:, CARDS_END:SUITS_END]
        overall = self.table_input(observations[:, SUITS_END : SUITS_END + len(self.scale)] * self.scale)
        each_suit = torch.cat([by_suit(cards, RANKS), by_suit(suits, 1)], 2).to(overall.dtype)
        return self.blocks((self.suit_input(each_suit) + overall[:, None]).relu_())

    def logits(self, features: Tensor, masks: Tensor) -> Tensor:
        return self.policy(features)[:, 0].masked_fill(masks == 0, MASKED)

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        return self.logits(self.features(observations), masks)
