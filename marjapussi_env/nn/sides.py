"""Reordering values by side, between the table's order and a viewer's, in which its own side is first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.state import Ints


def rotate(values: NDArray[Any], first: Ints) -> NDArray[Any]:
    """Each row of per-side values, reordered to begin with side `first`."""
    sides = values.shape[-1]
    orders = (np.arange(sides) + np.arange(sides)[:, None]) % sides  # looking one up is quicker than dividing
    return np.take_along_axis(values, orders.take(first, axis=0, mode="wrap"), axis=-1)
