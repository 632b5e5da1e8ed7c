"""Sets of duplicate matches, played up to a count or a precision. Evaluations and line-ups both come down to this."""

import math
import os
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..game.record_files import record_line, record_writer, replaceable
from ..support.checks import InputError, shown, whole_number
from .intervals import margin_of, ratio_interval
from .matches import Chunk, Played
from .workers import play_all

MAX_MATCHES = 10_000_000
MAX_DEALS = 10_000
MAX_WORKERS = 1024
MIN_PRECISION, MAX_PRECISION = 0.0001, 0.25
Progress = Callable[[int, int], object]


def sets_for(matches: object, set_size: int) -> int:
    return -(-whole_number("matches", matches, 1, MAX_MATCHES) // set_size)


def checked_max_deals(max_deals: object) -> int:
    return whole_number("max_deals", max_deals, 1, MAX_DEALS)


def checked_workers(workers: object) -> int | None:
    return None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


def checked_progress(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of (done, total), not {shown(progress)}")
    return progress or (lambda done, total: None)


def checked_precision(precision: object) -> float | None:
    if precision is None:
        return None
    if not isinstance(precision, float | np.floating) or not MIN_PRECISION <= precision <= MAX_PRECISION:
        raise InputError(
            f"precision must be a share from {MIN_PRECISION} to {MAX_PRECISION}, "
            f"such as 0.005 for half a point either way, not {shown(precision)}"
        )
    return float(precision)


class Outcomes:
    """One side's share of the wins in each set so far."""

    def __init__(self) -> None:
        self.values: list[float] = []
        self._known: dict[float, float] = {}  # there are few, and sharing them keeps an outcome to one pointer
        self._sum = self._squares = 0.0

    def add(self, shares: Any) -> None:
        self.values += [self._known.setdefault(share, share) for share in shares.tolist()]
        self._sum, self._squares = self._sum + shares.sum(), self._squares + shares @ shares

    def interval(self) -> tuple[float, float]:
        return ratio_interval(self._sum, len(self.values), self._squares, self._sum, len(self.values))

    def margin(self) -> float:
        return margin_of(float(self._sum) / len(self.values), *self.interval())


@dataclass
class Totals:
    """The fields of `Played`, over all the chunks so far."""

    sides: list[Outcomes]
    matches: int = 0
    truncated: int = 0
    repeats: int = 0
    tallies: Any = 0
    moments: Any = 0
    precision_reached: bool | None = None

    def add(self, played: Played, set_size: int) -> None:
        for side, shares in zip(self.sides, played.shares.T, strict=False):
            side.add(shares)
        self.matches += len(played.shares) * set_size
        self.truncated += played.truncated
        self.repeats += played.repeats
        self.tallies, self.moments = self.tallies + played.tallies, self.moments + played.moments


def play_sets(
    whole: Chunk,
    sides: int,
    precision: float | None,
    workers: int | None,
    record: str | os.PathLike[str] | None,
    progress: Progress | None,
) -> Totals:
    """Follow the line-up's first `sides` sides, and stop after the first chunk that has them all within `precision`.

    Chunks come in order and their size is fixed, so where it stops does not depend on the workers.
    """
    workers, show = checked_workers(workers), checked_progress(progress)
    totals = Totals([Outcomes() for _ in range(sides)])
    expected = most = len(whole.sets) * whole.set_size
    with (
        nullcontext() if record is None else record_writer(replaceable(record)) as file,
        closing(play_all(whole, workers, lambda: expected - totals.matches)) as chunks,
    ):
        for played in chunks:
            totals.add(played, whole.set_size)
            if file:
                file.write(b"".join(map(record_line, played.records)))
            if precision is not None:
                margin = max(side.margin() for side in totals.sides)
                totals.precision_reached = margin <= precision
                expected = min(max(math.ceil(totals.matches * (margin / precision) ** 2), totals.matches), most)
            show(totals.matches, expected)
            if totals.precision_reached:
                break
    return totals
