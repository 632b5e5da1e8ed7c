"""The rollout buffer: the learner's inputs for an update's decisions, on its device. Every update reuses it."""

from collections.abc import Callable

import numpy as np
import torch

from marjapussi_env.nn.inputs import Arrays

from .learner import Inputs
from .uploads import Parcel


class InputBuffer:
    """Room for `capacity` rows of arrays like those of `example`, filled from the top."""

    def __init__(self, example: Arrays, capacity: int, device: torch.device) -> None:
        self.capacity, self._device, self._used = capacity, device, 0
        self._tensors = {name: self._room_for(array) for name, array in example.items()}

    def _room_for(self, example: np.ndarray) -> torch.Tensor:
        shape = (self.capacity, *example.shape[1:])
        if self._device.type == "cpu":
            return torch.from_numpy(np.empty(shape, example.dtype))  # numpy asks for huge pages, and torch does not
        return torch.empty(shape, dtype=torch.from_numpy(example).dtype, device=self._device)

    def clear(self) -> None:
        self._used = 0

    def append(self, count: int, write: Callable[[Arrays], None]) -> Inputs:
        """Add `count` rows, which `write` puts into the arrays that it is given, and return those rows.

        On the CPU it writes straight into the buffer. For another device it writes into a parcel, for one upload.
        """
        rows = {name: each[self._used : self._used + count] for name, each in self._tensors.items()}
        self._used += count
        if self._device.type == "cpu":
            write({name: each.numpy() for name, each in rows.items()})
        else:
            parcel = Parcel({name: (each.shape, each.dtype) for name, each in rows.items()}, self._device)
            write(parcel.arrays)
            for name, uploaded in parcel.upload().items():
                rows[name].copy_(uploaded)
        return rows

    def filled(self) -> Inputs:
        """The rows that have been added since `clear`."""
        return {name: each[: self._used] for name, each in self._tensors.items()}
