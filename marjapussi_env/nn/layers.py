"""The layers of the built-in networks. They are equivariant to the order of the suits, as in Deep Sets.

Activations have the shape (n, 4 suits, width), and all four suits share their weights.
"""

from typing import Any

from torch import Tensor, nn
from torch.autograd import Function

from ..engine.cards import SUITS


# On a CPU, torch's own sum over so short an axis takes longer than the layer's matrix product. So pooling and its
# gradient, broadcasting, are autograd functions that add the suits by hand in both passes.
def _summed(suits: Tensor) -> Tensor:
    pairs = suits[:, :2] + suits[:, 2:]
    return pairs[:, 0] + pairs[:, 1]


def _repeated(pooled: Tensor) -> Tensor:
    return pooled[:, None].expand(-1, SUITS, -1)


class _Pool(Function):
    @staticmethod
    def forward(context: Any, suits: Tensor) -> Tensor:
        return _summed(suits) / SUITS

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _repeated(gradient / SUITS)


class _Spread(Function):
    @staticmethod
    def forward(context: Any, pooled: Tensor) -> Tensor:
        return _repeated(pooled)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _summed(gradient)


def mean_suit(suits: Tensor) -> Tensor:
    """The mean over the suits: from (n, 4, width) to (n, width)."""
    return _Pool.apply(suits) if suits.requires_grad else _summed(suits) / SUITS


def to_suits(pooled: Tensor) -> Tensor:
    """One vector repeated for each suit: from (n, width) to (n, 4, width)."""
    return _Spread.apply(pooled) if pooled.requires_grad else _repeated(pooled)


def by_suit(fields: Tensor, per_suit: int) -> Tensor:
    """Fields regrouped by suit: from (n, fields × 4 suits × per_suit) to (n, 4 suits, fields × per_suit)."""
    return fields.unflatten(1, (-1, SUITS, per_suit)).transpose(1, 2).flatten(2)


class Block(nn.Module):
    """A residual layer applied to each suit, which also sees the mean of all four (permutation equivariance)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width, bias=False)
        self.pooled = nn.Linear(width, width)
        self.out = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.out.weight)  # starting as the identity keeps a deep stack stable without normalisation

    def _hidden(self, suits: Tensor, mean: Tensor) -> Tensor:
        # In place, since on a CPU fresh memory costs more than the addition.
        return self.own(suits).add_(to_suits(self.pooled(mean))).relu_()

    def forward(self, suits: Tensor) -> Tensor:
        return self.out(self._hidden(suits, mean_suit(suits))).add_(suits)

    def mean_output(self, suits: Tensor) -> Tensor:
        """`mean_suit(self(suits))`. The last layer is linear, so it is applied to the mean and not to each suit."""
        mean = mean_suit(suits)
        return self.out(mean_suit(self._hidden(suits, mean))).add_(mean)


class ValueHead(nn.Module):
    """A head that estimates each side's return, the viewer's side first. With `zero_sum` they add up to 0."""

    def __init__(self, width: int, sides: int, zero_sum: bool = True) -> None:
        super().__init__()
        self.zero_sum = zero_sum
        self.hidden = nn.Linear(width, width)
        self.out = nn.Linear(width, sides)
        nn.init.zeros_(self.out.weight)

    def forward(self, pooled: Tensor) -> Tensor:
        values = self.out(self.hidden(pooled).relu_()).float()
        return values - values.mean(1, keepdim=True) if self.zero_sum else values
