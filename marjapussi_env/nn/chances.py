"""The table of match-winning chances at the start of a deal, and how to look a position up in it.

Its axes are each side's score, counted from the forehand's side on, then the carry, then the side in that same order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.layout import observation_layout
from ..engine.state import GOAL, Bytes, Ints

CARRIES = 4  # larger ones are too rare to learn, and count as 3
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


def cells(scores: Ints, carry: Ints, forehand: Ints) -> Ints:
    """Indices into the table with all but its last axis flattened."""
    ordered = np.minimum(rotate(scores, forehand), GOAL - 1)
    return np.ravel_multi_index((*ordered.T, np.minimum(carry, CARRIES - 1)), table_shape(scores.shape[1])[:-1])


def look_up(table: NDArray[np.float32], scores: Ints, carry: Ints, forehand: Ints) -> NDArray[np.float32]:
    """Each side's chance, in the order of `scores`. Where the match is over, that is its share of the win."""
    chances = rotate(table.reshape(-1, scores.shape[1])[cells(scores, carry, forehand)], -forehand)
    winners = (scores == GOAL).sum(axis=1, keepdims=True)
    return np.where(winners > 0, (scores == GOAL) / np.maximum(winners, 1), chances).astype(np.float32)
