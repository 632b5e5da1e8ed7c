"""The processes of one run. Each plays its own games, and they average their gradients."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from marjapussi_env.support.checks import InputError

from ..errors import RankLostError, TrainingError, first_line

T = TypeVar("T")
_PEER_GONE = re.compile(r"(closed|reset) by peer|broken pipe|remote process exited", re.IGNORECASE)


class Ranks:
    """The default process group if `joined`, and otherwise this process alone."""

    def __init__(self, device: torch.device, joined: bool) -> None:
        self.rank, self.size = (dist.get_rank(), dist.get_world_size()) if joined else (0, 1)
        self.device = device
        self.gradient_group: dist.ProcessGroup | None = None  # NCCL's, if there is one; all else goes by gloo

    @property
    def leads(self) -> bool:
        """The first rank alone reads and writes the run folder."""
        return self.rank == 0

    def _together(self, operation: Any, *arguments: Any, **options: Any) -> None:
        if self.size > 1:
            try:
                operation(*arguments, **options)
            except torch.OutOfMemoryError:
                raise
            except RuntimeError as error:
                if _PEER_GONE.search(str(error)):
                    raise RankLostError("another training process has stopped; go on with --resume") from error
                raise TrainingError(f"rank {self.rank} could not exchange data: {first_line(error)}") from error

    def total(self, numbers: Sequence[float]) -> list[float]:
        totals = torch.tensor(numbers, dtype=torch.float64)
        self._together(dist.all_reduce, totals)
        return totals.tolist()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        if self.size == 1:
            return
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        self._together(dist.all_reduce, flat, group=self.gradient_group)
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

    def from_each(self, work: Callable[[], T]) -> list[T]:
        """Each rank's result. If the user's input fails on one, it raises on all, so they stay in step."""
        try:
            own = work()
        except InputError as error:
            self.from_all(error)
            raise
        results = self.from_all(own)
        for result in results:
            if isinstance(result, InputError):
                raise result
        return results
