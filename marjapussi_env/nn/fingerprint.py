"""Behavioural fingerprints: a policy's outputs on the probe positions. This module needs no torch.

A model file holds a network's weights and only names its code. The fingerprint shows whether the code that is found
under that name still computes the same function, however its text has changed.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from ..game.game import ViewBatch
from ..support.importing import UserCodeError
from ..support.validation import Strict

# How far rounding may move an output, relative to its size: in float32, and in any type of fewer bits.
FULL_PRECISION, LOW_PRECISION = 1e-3, 5e-2
_NEGLIGIBLE, _HUGE = 1e-6, 1e30
_ALONE_EVERY = 4  # every fourth view is also played in a batch of its own
Play = Callable[[ViewBatch], Mapping[str, NDArray[Any]]]  # outputs by name, with a row a view and "logits" among them


def _without_illegal(outputs: Mapping[str, NDArray[Any]], views: ViewBatch) -> dict[str, NDArray[Any]]:
    """Each output as a flat array of finite numbers, without the logits of illegal actions."""
    kept = {**outputs, "logits": outputs["logits"][views.legal_masks()]}
    return {name: np.nan_to_num(each, posinf=_HUGE, neginf=-_HUGE).ravel() for name, each in kept.items()}


def _close(found: ArrayLike, expected: ArrayLike, tolerance: float) -> bool:
    """Whether two arrays agree up to rounding.

    An output near zero has the rounding error of the larger terms that cancel in it, so the absolute tolerance scales
    with the median output.
    """
    if np.shape(found) != np.shape(expected):
        return False
    typical = np.median(np.abs(expected))
    return np.allclose(found, expected, tolerance, tolerance * typical + _NEGLIGIBLE)


class Fingerprint(Strict):
    """A policy's outputs on the probe positions, and the relative tolerance to compare them with."""

    outputs: dict[str, Annotated[list[float], Field(min_length=1, fail_fast=True)]] = Field(max_length=8)
    tolerance: float

    @classmethod
    def of(cls, outputs: Mapping[str, NDArray[Any]], views: ViewBatch, tolerance: float) -> Self:
        """The fingerprint of the outputs that a policy gave for these views."""
        flat = _without_illegal(outputs, views).items()
        return cls(outputs={name: [float(f"{x:.7g}") for x in each] for name, each in flat}, tolerance=tolerance)

    def is_matched_by(self, other: Self) -> bool:
        """Whether `other` has each of these outputs, up to rounding."""
        return all(_close(other.outputs.get(name, []), each, self.tolerance) for name, each in self.outputs.items())


def are_probabilities(logits: NDArray[Any], views: ViewBatch) -> bool:
    """Whether supposed logits are probabilities: each row sums to 1 over all actions, or over the legal ones."""
    candidates = (logits, np.where(views.legal_masks(), logits, 0))
    return any((each >= 0).all() and np.allclose(each.sum(axis=1), 1, atol=0.01) for each in candidates)


def check_consistent(play: Play, views: ViewBatch, tolerance: float) -> None:
    """Refuse a policy whose outputs for a view depend on anything but that view: on chance, history or its batch."""
    together = {name: each.copy() for name, each in play(views).items()}
    if not Fingerprint.of(together, views, tolerance).is_matched_by(Fingerprint.of(play(views), views, tolerance)):
        raise UserCodeError(
            "it gives other outputs when it sees the same views again; "
            "in eval mode it must draw nothing at random, and keep nothing from one call to the next"
        )
    rows = np.arange(0, len(views), _ALONE_EVERY)
    singly, chosen = [play(views.select([row])) for row in rows.tolist()], views.select(rows)
    alone = {name: np.concatenate([each[name] for each in singly]) for name in together}
    expected = Fingerprint.of({name: each[rows] for name, each in together.items()}, chosen, tolerance)
    if not expected.is_matched_by(Fingerprint.of(alone, chosen, tolerance)):
        raise UserCodeError(
            "its outputs for one view depend on the other views in the batch, which are other games; "
            "look for a layer without batch_first=True, or an operation along the first axis"
        )
