"""A network's inputs: the arrays of a `ViewBatch` that it names, or those that its own `encode` makes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..game.game import ViewBatch
from ..support.checks import shown
from ..support.importing import UserCodeError

Arrays = dict[str, NDArray[Any]]
# Each attribute of a ViewBatch that can be an input, and the type in which a network gets it.
INPUT_TYPES = {
    "observation": "float32",
    "action_mask": "bool",
    "history": "int64",
    "suit_insight": "float32",
    "deal_insight": "float32",
    "places": "int64",
}
DEFAULT_INPUTS = ("observation",)


def encodes(network: object) -> bool:
    """Whether the network makes its own inputs, with a method `encode(views)`."""
    return callable(getattr(network, "encode", None))


def input_names(network: object) -> tuple[str, ...]:
    """The names of the view's arrays that a network without `encode` takes."""
    names = getattr(network, "inputs", DEFAULT_INPUTS)
    if not (isinstance(names, tuple | list) and names and all(name in tuple(INPUT_TYPES) for name in names)):
        raise UserCodeError(f"a network's inputs must be a tuple of {', '.join(INPUT_TYPES)}, not {shown(names)}")
    return tuple(names)


def arrays_for(network: Any, views: ViewBatch) -> Arrays:
    """The network's inputs by name. A view's own arrays keep their compact types, which `typed` widens."""
    if not encodes(network):
        return {name: getattr(views, name) for name in input_names(network)}
    encoded = network.encode(views.select(slice(None)))  # a copy, since it may write into the arrays
    if not (isinstance(encoded, Mapping) and encoded and all(isinstance(name, str) for name in encoded)):
        raise UserCodeError(f"encode(views) must return a dict of arrays by name, not {shown(encoded)}")
    return {name: _checked(name, value, len(views)) for name, value in encoded.items()}


def _checked(name: str, value: Any, rows: int) -> NDArray[Any]:
    """A copy of one array from `encode`, which must have a row of numbers for each view."""
    array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    if array.dtype.kind not in "biuf" or array.shape[:1] != (rows,):
        found = f"{array.dtype} of shape {array.shape}"
        raise UserCodeError(f"encode(views) must give {name!r} as numbers with {rows} rows, a row a view, not {found}")
    return np.array(array, np.float32 if array.dtype.kind == "f" else None, order="C")  # it may reuse its buffer
