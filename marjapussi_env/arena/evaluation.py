"""One agent against another, in duplicate matches."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from ..agents.loading import Spec, resolve
from ..agents.runner import Source, name_of
from ..engine import tally
from ..engine.state import Ints
from ..game.record_files import record_writer, replaceable
from ..game.rules import Rules, checked_rules
from ..support.checks import InputError, seed_key, shown, whole_number
from ..version import __version__
from .intervals import rate_interval
from .matches import Chunk
from .workers import play_all

MAX_MATCHES = 10_000_000
MAX_DEALS = 10_000
MAX_WORKERS = 1024
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Entrant:
    name: str
    sha256: str | None  # of its model file, if it has one

    @classmethod
    def of(cls, spec: Spec, source: Source) -> Self:
        return cls(spec if isinstance(spec, str) else name_of(source), getattr(source, "sha256", None))


@dataclass(frozen=True)
class PerDeal:
    """What one side does in an average deal. All but `points` are shares of the deals."""

    points: float
    trumps: float
    last_trick: float
    cards: float
    overshoot: float
    porvoo: float

    @classmethod
    def of(cls, counts: Ints) -> Self:
        columns = [tally.POINTS, tally.TRUMPS, tally.LAST_TRICKS, tally.CARDS, tally.OVERSHOOTS, tally.PORVOOS]
        return cls(*(counts[columns] / counts[tally.DEALS]).tolist())


@dataclass(frozen=True)
class Evaluation:
    """How A did. `outcomes` is its mean share of the win in each set of duplicate matches."""

    win_rate: float
    ci_low: float
    ci_high: float
    par: float
    matches: int
    deals: int
    truncation_rate: float
    a_per_deal: PerDeal
    b_per_deal: PerDeal
    a: Entrant
    b: Entrant
    partner: Entrant | None
    rules: Rules
    seed: int
    max_deals: int
    version: str
    outcomes: tuple[float, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """As `eval --json` prints it."""
        return {**asdict(self), "outcomes": list(self.outcomes)}


def count_sets(matches: object, rules: Rules) -> int:
    return -(-whole_number("matches", matches, 1, MAX_MATCHES) // rules.sides)


def evaluate(
    a: Spec,
    b: Spec,
    rules: Rules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    partner: Spec | None = None,
    *,
    max_deals: int = 200,
    workers: int | None = None,
    record: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """A holds one side and B the others, and the same shuffles are replayed with A on each side.

    `matches` is rounded up to whole sets. The result is the same with any number of `workers`; by default, all cores
    are used when that is quicker. `record` names a file for the matches, and `progress(done, total)` is called as they
    finish.
    """
    rules = checked_rules(rules)
    sets, key = count_sets(matches, rules), seed_key(seed)
    max_deals = whole_number("max_deals", max_deals, 1, MAX_DEALS)
    workers = None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of (done, total), not {shown(progress)}")
    if partner is not None and rules.players == 3:
        raise InputError("with three players everyone plays alone; leave out the partner")
    specs = [a, b] if partner is None else [a, b, partner]
    sources = tuple(resolve(spec, rules, 0, {}) for spec in specs)

    outcomes: list[float] = []
    values: dict[float, float] = {}  # there are few, and sharing them keeps an outcome to one pointer
    truncated, tallies = 0, np.zeros((2, tally.TALLIES), np.int64)
    with nullcontext() if record is None else record_writer(replaceable(record)) as file:
        for played in play_all(Chunk(sources, rules, key, range(sets), max_deals, record is not None), workers):
            outcomes += [values.setdefault(value, value) for value in played.shares.mean(axis=1).tolist()]
            truncated, tallies = truncated + played.truncated, tallies + played.tallies
            if file:
                file.write(played.records)
            if progress:
                progress(len(outcomes) * rules.sides, sets * rules.sides)

    entrants = [Entrant.of(spec, source) for spec, source in zip(specs, sources, strict=True)]
    return Evaluation(
        float(np.mean(outcomes)),
        *rate_interval(outcomes),
        par=1 / rules.sides,
        matches=sets * rules.sides,
        deals=int(tallies[0, tally.DEALS]),
        truncation_rate=truncated / (sets * rules.sides),
        a_per_deal=PerDeal.of(tallies[0]),
        b_per_deal=PerDeal.of(tallies[1]),
        a=entrants[0],
        b=entrants[1],
        partner=None if partner is None else entrants[2],
        rules=rules,
        seed=key % 2**64,
        max_deals=max_deals,
        version=__version__,
        outcomes=tuple(outcomes),
    )
