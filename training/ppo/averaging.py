"""Playing with an exponential moving average (EMA) of the weights, also called Polyak averaging.

Each gradient step adds noise to the critic, and so to every advantage. The average is steadier, and plays better too.
So between updates the learner holds the average, and the optimisers' own weights are kept here.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn


class Averaging(nn.Module):
    """The EMA of some weights. Its buffers hold the raw weights or the average, whichever the learner does not."""

    def __init__(self, weights: Sequence[Tensor], decay: float) -> None:
        """`decay` is the share of the average that each step keeps. With 0 there is no averaging."""
        super().__init__()
        self._weights, self._decay = weights if decay else (), decay
        for index, weight in enumerate(self._weights):
            self.register_buffer(str(index), weight.detach().clone())

    @torch.no_grad()
    def _swap(self) -> None:
        for weight, waiting in zip(self._weights, self.buffers(), strict=True):
            held = weight.clone()
            weight.copy_(waiting)
            waiting.copy_(held)

    @contextmanager
    def raw_weights(self) -> Iterator[None]:
        """Give the learner its raw weights in the block, for gradient steps, and the average again afterwards."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def update(self) -> None:
        """Move the average towards the raw weights. Call it inside `raw_weights`, after each step."""
        if self._weights:
            get_ema_multi_avg_fn(self._decay)(list(self.buffers()), list(self._weights), None)
