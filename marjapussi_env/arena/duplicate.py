"""Playing a line-up in duplicate sets, up to a count or a precision. An evaluation is a line-up with fewer seatings."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..agents.loading import Spec, files_of, resolve
from ..game.record_files import checked_record_path, record_writer
from ..game.rules import GameRules
from ..support.checks import InputError, flag, one_of, seed_key, shown, whole_number
from ..support.files import check_outputs
from ..version import __version__
from .breakdown import split
from .chunks import ON_ILLEGAL, Chunk, OnIllegal
from .entrants import Entrant, entrants_of
from .intervals import Rate, margin_of, ratio_interval
from .pacing import may_be_slow
from .playing import Played
from .streams import Meter, played_chunks, resumed_chunks

MAX_MATCHES = 10_000_000
DEFAULT_MAX_DEALS, MAX_DEALS = 200, 10_000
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
        self._known: dict[float, float] = {}  # few values occur, so reusing their floats saves memory
        self._sum = self._squares = 0.0

    def add(self, shares: Any) -> None:
        self.values += [self._known.setdefault(share, share) for share in shares.tolist()]
        self._sum, self._squares = self._sum + shares.sum(), self._squares + shares @ shares

    def interval(self) -> tuple[float, float]:
        return ratio_interval(self._sum, len(self.values), self._squares, self._sum, len(self.values))

    def rate(self) -> Rate:
        return float(np.mean(self.values)), *self.interval()

    def margin(self) -> float:
        return margin_of(float(self._sum) / len(self.values), *self.interval())


@dataclass
class Totals:
    """The sum of the chunks' results so far."""

    rules: GameRules
    sides: list[Outcomes]
    matches: int = 0
    truncated: int = 0
    repeats: int = 0
    illegal_moves: Any = 0  # by place
    moments: Any = 0
    precision_reached: bool | None = None

    def add(self, played: Played, set_size: int) -> None:
        for side, shares in zip(self.sides, played.shares.T, strict=False):
            side.add(shares)
        self.matches += len(played.shares) * set_size
        self.truncated += played.truncated
        self.repeats += played.repeats
        self.illegal_moves = self.illegal_moves + played.illegal_moves
        self.moments = self.moments + played.moments

    def per_deal(self, side: int) -> Any:
        """The game's figures for a side's average deal, or None without a deal. Side -1 pools all but the first."""
        moments = split(self.moments[side])[1]
        return self.rules.spec.part("tally").per_deal(moments, self.rules.sides) if moments.deals else None

    def breakdown(self, side: int) -> tuple[Any, ...]:
        """The game's figures for each of a side's bins that has any deals."""
        return self.rules.spec.part("tally").breakdown(split(self.moments[side])[0])


def _add_up(chunks: Iterable[Played], whole: Chunk, totals: Totals, precision: float | None, meter: Meter) -> None:
    """Add up the chunks, and stop after the first that has every followed side within `precision`.

    Chunks come in order and their sizes are fixed, so where it stops depends neither on the workers nor on a resume.
    """
    expected = most = len(whole.matches)
    for played in chunks:
        totals.add(played, whole.set_size)
        if precision is not None:
            margin = max(side.margin() for side in totals.sides)
            totals.precision_reached = margin <= precision
            expected = min(math.ceil(totals.matches * (margin / precision) ** 2), most)
        meter.move_to(totals.matches, expected)
        if totals.precision_reached:
            break


def _checked_record(record: object, overwrite: bool, resume: bool) -> Path | None:
    if not resume:
        return None if record is None else checked_record_path(record, overwrite)
    if not isinstance(record, str | os.PathLike):
        raise InputError(f"resume needs the path of a record file, as --record (record=) gives, not {shown(record)}")
    if flag("overwrite", overwrite):
        raise InputError("resume continues the record file, and overwrite replaces it; choose one")
    if Path(record).suffix.lower() == ".gz":
        raise InputError("resume appends to the record file, so that cannot be gzip; leave out the .gz")
    return Path(record)


def play_sets(
    specs: Sequence[Spec],
    lineup: tuple[int, ...],
    rules: GameRules,
    *,
    set_size: int,
    followed_sides: int,
    matches: int,
    seed: int | None,
    precision: float | None,
    max_deals: int,
    workers: int | None,
    record: str | os.PathLike[str] | None,
    overwrite: bool,
    resume: bool,
    on_illegal: OnIllegal,
    progress: Progress | None,
) -> tuple[Totals, list[Entrant], dict[str, Any]]:
    """Check a user's arguments, load the agents and play. `lineup` has the index in `specs` of each place's agent.

    Returns the totals, with the outcomes of the first `followed_sides` sides; an entrant for each spec; and the
    fields that an `Evaluation` and a `Lineup` share.
    """
    numbers, key = range(sets_for(matches, set_size) * set_size), seed_key(seed)
    max_deals, precision = checked_max_deals(max_deals), checked_precision(precision)
    workers, meter = checked_workers(workers), Meter(checked_progress(progress), len(numbers))
    on_illegal, resume = one_of("on_illegal", on_illegal, ON_ILLEGAL), flag("resume", resume)
    if path := _checked_record(record, overwrite, resume):
        check_outputs([path], files_of(*specs))
    sources = tuple(resolve(spec, rules, 0, {}) for spec in specs)
    entrants, totals = entrants_of(specs, sources), Totals(rules, [Outcomes() for _ in range(followed_sides)])

    whole = Chunk(sources, lineup, set_size, rules, key, numbers, max_deals, path is not None, on_illegal)
    whole = replace(whole, seeded_by_match=may_be_slow(whole) and (resume or precision is not None))
    with ExitStack() as stack:
        if path and resume:
            from .journal import opened_journal, stored_seed  # it imports pydantic

            if seed is None:
                whole = replace(whole, key=seed_key(stored_seed(path)))
            chunks = resumed_chunks(whole, workers, meter, stack.enter_context(opened_journal(path, whole, entrants)))
        else:
            chunks = played_chunks(whole, workers, meter, path and stack.enter_context(record_writer(path, overwrite)))
        _add_up(stack.enter_context(closing(chunks)), whole, totals, precision, meter)
    shared_fields = {
        "par": 1 / rules.sides,
        "matches": totals.matches,
        "deals": split(totals.moments[0])[1].deals,
        "truncation_rate": totals.truncated / totals.matches,
        "precision": precision,
        "precision_reached": totals.precision_reached,
        "repeated_records": totals.repeats,
        "on_illegal": on_illegal,
        "rules": rules,
        "seed": whole.key % 2**64,
        "max_deals": max_deals,
        "version": __version__,
    }
    return totals, entrants, shared_fields
