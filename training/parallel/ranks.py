"""The processes of one run. Each plays its own games, and they average their gradients."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from marjapussi_env.support.checks import InputError, first_line

from ..errors import RankLostError, TrainingError
from .heartbeat import Heartbeat

T = TypeVar("T")


def _sum_on_gpu(tensor: Tensor, group: dist.ProcessGroup | None, stream: torch.cuda.Stream) -> None:
    """All-reduce a CUDA tensor, and wait for the result.

    NCCL returns at once. Waiting here, and not at the tensor's next use, lets the heartbeat end the wait.
    """
    with torch.cuda.device(tensor.device), torch.cuda.stream(stream):
        dist.all_reduce(tensor, group=group)
        stream.synchronize()


class Ranks:
    """Collective operations on the default process group if `joined`, and otherwise on this process alone."""

    def __init__(self, device: torch.device, joined: bool, heartbeat: Heartbeat | None = None) -> None:
        self.rank, self.size = (dist.get_rank(), dist.get_world_size()) if joined else (0, 1)
        self.device, self._heartbeat = device, heartbeat
        self.gradient_group: dist.ProcessGroup | None = None  # NCCL's, if there is one; all else goes by gloo

    @property
    def leads(self) -> bool:
        """Whether this is the leader, rank 0, which alone reads and writes the run folder."""
        return self.rank == 0

    def _exchange(self, operation: Callable[..., object], *arguments: Any, **options: Any) -> None:
        if self._heartbeat is None:
            return
        try:
            self._heartbeat.call(partial(operation, *arguments, **options))
        except (torch.OutOfMemoryError, RankLostError):
            raise
        except RuntimeError as error:
            self._heartbeat.raise_if_lost()
            raise TrainingError(f"rank {self.rank} could not exchange data: {first_line(error)}") from error

    def total(self, numbers: Sequence[float]) -> list[float]:
        """Each number, summed over the ranks (all-reduce)."""
        totals = torch.tensor(numbers, dtype=torch.float64)
        self._exchange(dist.all_reduce, totals)
        return totals.tolist()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        """Replace each gradient with its mean over the ranks, in one all-reduce."""
        if self.size == 1:
            return
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        if flat.is_cuda:
            self._exchange(_sum_on_gpu, flat, self.gradient_group, torch.cuda.current_stream(flat.device))
        else:
            self._exchange(dist.all_reduce, flat)
        for gradient, mean in zip(gradients, flat.div_(self.size).split([g.numel() for g in gradients]), strict=True):
            gradient.copy_(mean.view_as(gradient))

    @torch.no_grad()
    def copy_from_leader(self, tensors: Sequence[Tensor]) -> None:
        """Overwrite the tensors with the leader's, in one broadcast."""
        if self.size == 1 or not tensors:
            return
        parts = [each.flatten().contiguous().view(torch.uint8).cpu() for each in tensors]
        shared = torch.cat(parts)
        self._exchange(dist.broadcast, shared, 0)
        for tensor, part in zip(tensors, shared.split([len(each) for each in parts]), strict=True):
            tensor.copy_(part.clone().view(tensor.dtype).view(tensor.shape))  # the clone is aligned for its type

    def from_leader(self, value: Any) -> Any:
        """The leader's value, on every rank (broadcast)."""
        box = [value]
        self._exchange(dist.broadcast_object_list, box, 0)
        return box[0]

    def from_all(self, value: Any) -> list[Any]:
        """Every rank's value, in the order of the ranks (all-gather)."""
        values = [value] * self.size
        self._exchange(dist.all_gather_object, values, value)
        return values

    def from_each(self, work: Callable[[], T]) -> list[T]:
        """Every rank's result of `work`. An `InputError` on one rank is raised on all, so that they stay in step."""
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
