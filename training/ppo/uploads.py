"""Sending arrays to the learner's device: several in one copy, which the host does not wait for."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_ALIGNMENT = 64  # bytes


class Parcel:
    """Host arrays in one block of memory, to be filled and then uploaded together.

    On CUDA the block is pinned. Torch's allocator hands it out again once its copy is done, so it is a reused buffer.
    """

    def __init__(self, layouts: Mapping[str, tuple[Sequence[int], torch.dtype]], device: torch.device) -> None:
        self._layouts, self._device, self._places, end = layouts, device, {}, 0
        for name, (shape, dtype) in layouts.items():
            size = math.prod(shape) * dtype.itemsize
            self._places[name] = slice(end, end + size)
            end += size + -size % _ALIGNMENT
        self._block = torch.empty(end, dtype=torch.uint8, pin_memory=device.type == "cuda")
        self.arrays = {name: part.numpy() for name, part in self._parts(self._block).items()}

    def _parts(self, block: Tensor) -> dict[str, Tensor]:
        return {name: block[self._places[name]].view(kind).view(shape) for name, (shape, kind) in self._layouts.items()}

    def upload(self) -> dict[str, Tensor]:
        """The arrays as tensors on the device. They must not be written to afterwards."""
        return self._parts(self._block.to(self._device, non_blocking=True))


def upload(arrays: Mapping[str, NDArray[Any]], device: torch.device) -> dict[str, Tensor]:
    """Some arrays as tensors on the device, by the same names. On the CPU they share their memory."""
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    if device.type == "cpu":
        return tensors
    parcel = Parcel({name: (each.shape, each.dtype) for name, each in tensors.items()}, device)
    for name, array in arrays.items():
        np.copyto(parcel.arrays[name], array)
    return parcel.upload()
