"""Looking positions up in a table of match-winning chances. `engine/equity.py` describes its axes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.equity import CARRIES, Floats, write_cells, write_chances
from ..engine.layout import observation_layout
from ..engine.state import GOAL, Bytes, Ints

_AT = observation_layout()


def table_shape(sides: int) -> tuple[int, ...]:
    return (GOAL,) * sides + (CARRIES, sides)


def rotate(values: NDArray[Any], first: Ints) -> NDArray[Any]:
    """Each row of per-side values, reordered to begin with side `first`."""
    sides = values.shape[-1]
    return np.take_along_axis(values, (np.arange(sides) + first[..., None]) % sides, axis=-1)


def standings(observations: Bytes, sides: int) -> tuple[Ints, Ints, Ints]:
    """The scores, the carry and the forehand's side, with sides counted from the viewer's."""
    scores = observations[:, _AT["scores"]][:, :sides].astype(np.int64)
    carry = observations[:, _AT["carry"].start].astype(np.int64)
    return scores, carry, observations[:, _AT["forehand"]].argmax(axis=1) % sides


def _for_kernel(scores: Ints, carry: Ints, forehand: Ints) -> tuple[Ints, Ints, Ints]:
    return np.array(scores, np.int64, order="C"), carry.astype(np.int64), forehand.astype(np.int64)


def cells(scores: Ints, carry: Ints, forehand: Ints) -> Ints:
    """Indices into the table with all but its last axis flattened, for matches that are not over."""
    found = np.empty(len(scores), np.int64)
    write_cells(*_for_kernel(scores, carry, forehand), found)
    return found


def look_up(table: Floats, scores: Ints, carry: Ints, forehand: Ints) -> Floats:
    """Each side's chance, in the order of `scores`. Where the match is over, that is its share of the win."""
    chances, flat = np.empty(scores.shape, np.float32), table.reshape(-1)
    flat.setflags(write=False)  # like the fixed table, so that one compiled kernel serves both
    write_chances(flat, *_for_kernel(scores, carry, forehand), chances)
    return chances
