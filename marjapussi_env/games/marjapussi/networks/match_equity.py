"""Match equity: learning the table of each side's chance of winning the match, by score.

Points are worth different amounts at different scores, and some are harmful. So a deal is paid with the change in this
table. A small network fills it, because three sides have too many scores to learn one by one.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..equity import table_shape
from ..kernels.equity import CARRIES
from ..kernels.state import GOAL

_WIDTH = 64
_LOGIT_PER_POINT = 0.22  # where learning starts: a higher score is better


class MatchEquity(nn.Module):
    """A small network from a cell of the table (scores and carry) to each side's logit of winning the match.

    It learns a residual over a prior, and reads the scores in a thermometer encoding.
    """

    inputs: Tensor
    prior: Tensor

    def __init__(self, sides: int, start: NDArray[np.float32] | None = None) -> None:
        """`start` is an earlier model's table, to use as the prior."""
        super().__init__()
        self.sides, self._shape = sides, table_shape(sides)
        *scores, carry = torch.from_numpy(np.indices(self._shape[:-1]).reshape(sides + 1, -1, 1))
        thresholds = [*(score >= torch.arange(1, GOAL) for score in scores), carry >= torch.arange(1, CARRIES)]
        self.register_buffer("inputs", torch.cat(thresholds, 1).float(), persistent=False)
        known = None if start is None else torch.from_numpy(start).reshape(-1, sides).clamp(min=1e-6).log()
        self.register_buffer("prior", _LOGIT_PER_POINT * torch.cat(scores, 1) if known is None else known)
        self.hidden = nn.Linear(self.inputs.shape[1], _WIDTH)
        self.out = nn.Linear(_WIDTH, sides, bias=False)
        nn.init.zeros_(self.out.weight)

    def forward(self, cells: Tensor | slice) -> Tensor:
        return self.prior[cells] + self.out(self.hidden(self.inputs[cells]).relu())

    def loss(self, cells: Tensor, chances_after: Tensor) -> Tensor:
        """The temporal-difference loss: the cross-entropy of the chances before each deal against those after it."""
        return nn.functional.cross_entropy(self(cells), chances_after, reduction="sum") / max(len(cells), 1)

    @torch.no_grad()
    def table(self) -> NDArray[np.float32]:
        """The chances in every cell, in the shape of `table_shape`."""
        return self(slice(None)).softmax(1).reshape(self._shape).cpu().numpy()
