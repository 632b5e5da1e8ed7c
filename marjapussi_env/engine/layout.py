"""Flat arrays of named fields, such as observations. A layout is declared once, for the encoder, spaces and docs."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .state import Bytes


class Field(NamedTuple):
    """One named part of a flat array. `high` is the largest value of its entries, and `meaning` is for the docs."""

    name: str
    shape: tuple[int, ...]
    high: int
    meaning: str

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def size_of(fields: tuple[Field, ...]) -> int:
    return sum(field.size for field in fields)


def highs_of(fields: tuple[Field, ...]) -> Bytes:
    """The upper bound of each entry of the flat array."""
    return np.repeat([field.high for field in fields], [field.size for field in fields]).astype(np.int8)


def slices_of(fields: tuple[Field, ...]) -> dict[str, slice]:
    ends = accumulate(field.size for field in fields)
    return {field.name: slice(end - field.size, end) for field, end in zip(fields, ends, strict=True)}


def starts_of(fields: tuple[Field, ...]) -> dict[str, int]:
    """Each field's first index. Kernels take these as a named tuple, whose members numba folds into constants."""
    return {name: place.start for name, place in slices_of(fields).items()}
