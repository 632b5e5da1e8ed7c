"""The processes of one run. Each plays its own games, and they average their gradients."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from ..errors import RankLostError


class Ranks:
    """The default process group if `joined`, and otherwise this process alone."""

    def __init__(self, device: torch.device, joined: bool) -> None:
        self.rank, self.size = (dist.get_rank(), dist.get_world_size()) if joined else (0, 1)
        self.device = device

    @property
    def leads(self) -> bool:
        """The first rank alone reads and writes the run folder."""
        return self.rank == 0

    def _together(self, operation: Any, *arguments: Any) -> None:
        if self.size > 1:
            try:
                operation(*arguments)
            except RuntimeError as error:
                raise RankLostError("another training process has stopped; go on with --resume") from error

    def total(self, numbers: Sequence[float]) -> list[float]:
        totals = torch.tensor(numbers, dtype=torch.float64)
        self._together(dist.all_reduce, totals)
        return totals.tolist()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        if self.size == 1:
            return
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        self._together(dist.all_reduce, flat)
        for gradient, mean in zip(gradients, flat.div_(self.size).split([g.numel() for g in gradients]), strict=True):
            gradient.copy_(mean.view_as(gradient))

    def copy_from_first(self, tensors: Sequence[Tensor]) -> None:
        for tensor in tensors if self.size > 1 else ():
            shared = tensor.contiguous()
            self._together(dist.broadcast, shared, 0)
            tensor.copy_(shared)

    def from_leader(self, value: Any) -> Any:
        box = [value]
        self._together(dist.broadcast_object_list, box, 0)
        return box[0]

    def from_all(self, value: Any) -> list[Any]:
        values = [value] * self.size
        self._together(dist.all_gather_object, values, value)
        return values
