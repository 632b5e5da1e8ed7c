"""Muon (Jordan et al., 2024): momentum with orthogonalised updates, so that every direction learns at the same rate.

torch.optim.Muon always computes in bfloat16, which is dozens of times slower on a CPU without it, and takes one matrix
at a time. This one takes the run's precision, and stacks matrices of the same shape.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
# A Newton-Schulz polynomial that drives singular values to about 1 in five steps.
_A, _B, _C = 3.4445, -4.775, 2.0315


def orthogonalised(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """The nearest semi-orthogonal matrix to each of a stack, approximately, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT.contiguous(), dtype).mT
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=_B, alpha=_C), x, beta=_A)
    return x


class Muon(torch.optim.Optimizer):
    """The Muon optimiser for weight matrices, with Nesterov momentum and decoupled weight decay."""

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": alike} for alike in by_shape.values()], {"lr": 0.0})
        self._weight_decay, self._dtype = weight_decay, dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            momentum = state.setdefault("momentum", torch.zeros_like(gradients)).lerp_(gradients, 1 - _MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, _MOMENTUM), self._dtype)
            size = 0.2 * max(matrices[0].shape) ** 0.5  # as large as Adam's usual step, so one rate serves both
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * self._weight_decay).add_(update, alpha=-group["lr"] * size)
