"""Any agent in any seat, in duplicate matches."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..agents.loading import Spec
from ..engine import tally
from ..game.rules import Rules, checked_rules
from ..support.checks import seed_key
from ..version import __version__
from .duplicate import Progress, checked_max_deals, checked_precision, play_sets, sets_for
from .entrants import Entrant, seated
from .evaluation import PerDeal
from .exports import plain_data
from .matches import SEATINGS, Chunk


@dataclass(frozen=True)
class Side:
    """One side of a line-up, wherever it sat. `outcomes` is its mean share of the win in each set."""

    agents: tuple[Entrant, ...]
    win_rate: float
    ci_low: float
    ci_high: float
    per_deal: PerDeal
    outcomes: tuple[float, ...] = field(repr=False)


@dataclass(frozen=True)
class Lineup:
    """The sides are in the order of the line-up. The other fields are those of an `Evaluation`."""

    sides: tuple[Side, ...]
    par: float
    matches: int
    deals: int
    truncation_rate: float
    precision: float | None
    precision_reached: bool | None
    repeated_records: int
    rules: Rules
    seed: int
    max_deals: int
    version: str

    def to_dict(self) -> dict[str, Any]:
        """As `lineup --json` prints it."""
        return plain_data(self)


def lineup(
    agents: Sequence[Spec],
    rules: Rules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    max_deals: int = 200,
    workers: int | None = None,
    record: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Lineup:
    """An agent for each seat, so with four players the first and the third are partners.

    The same shuffles are replayed in a set of four rotations or, with three players, in all six orders. The other
    arguments are those of `evaluate`, and every side must reach the `precision`.
    """
    rules = checked_rules(rules)
    set_size, key = len(SEATINGS[rules.players]), seed_key(seed)
    sets, max_deals, precision = sets_for(matches, set_size), checked_max_deals(max_deals), checked_precision(precision)
    sources, places = seated(agents, rules)
    whole = Chunk(sources, places, set_size, rules, key, range(sets), max_deals, record is not None)
    totals = play_sets(whole, rules.sides, precision, workers, record, progress)

    entrants = tuple(Entrant.of(spec, sources[place]) for spec, place in zip(agents, places, strict=True))
    sides = tuple(
        Side(
            entrants[side :: rules.sides],
            float(np.mean(outcomes.values)),
            *outcomes.interval(),
            PerDeal.of(totals.tallies[side]),
            tuple(outcomes.values),
        )
        for side, outcomes in enumerate(totals.sides)
    )
    return Lineup(
        sides,
        par=1 / rules.sides,
        matches=totals.matches,
        deals=int(totals.tallies[0, tally.DEALS]),
        truncation_rate=totals.truncated / totals.matches,
        precision=precision,
        precision_reached=totals.precision_reached,
        repeated_records=totals.repeats,
        rules=rules,
        seed=key % 2**64,
        max_deals=max_deals,
        version=__version__,
    )
