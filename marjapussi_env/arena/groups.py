"""Comparing groups of models, such as algorithms with several training seeds each."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents.loading import Spec
from ..game.rules import Rules, checked_rules
from ..support.checks import InputError, sequence, shown
from .duplicate import Progress
from .entrants import Entrant
from .intervals import mean_interval_over_seeds, seed_margin
from .series import play_series

MAX_MODELS = 1000


@dataclass(frozen=True)
class Group:
    """The interval is for the mean of all the models that this method could train, on all possible shuffles."""

    name: str
    win_rate: float
    ci_low: float
    ci_high: float
    models: tuple[Entrant, ...]
    win_rates: tuple[float, ...]


@dataclass(frozen=True)
class Difference:
    """The first group's win rate less the second's."""

    first: str
    second: str
    difference: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Comparison:
    groups: tuple[Group, ...]
    differences: tuple[Difference, ...]
    opponent: Entrant
    matches: int  # of each model
    rules: Rules
    seed: int
    version: str

    def to_dict(self) -> dict[str, Any]:
        """As `compare --json` prints it."""
        return asdict(self)


def _difference(first: str, second: str, outcomes: Mapping[str, NDArray[np.float64]]) -> Difference:
    ours, theirs = outcomes[first], outcomes[second]
    # Both played the same shuffles, so the difference is paired. Halved and shifted, it lies between 0 and 1.
    paired = (ours.mean(axis=0) - theirs.mean(axis=0) + 1) / 2
    margin = seed_margin(ours.mean(axis=1), theirs.mean(axis=1)) / 2
    return Difference(first, second, *(2 * value - 1 for value in mean_interval_over_seeds(paired, margin)))


def compare(
    groups: Mapping[str, Sequence[Spec]],
    opponent: Spec,
    rules: Rules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Every model plays `opponent` on the same shuffles. Intervals cover both the training seeds and the shuffles."""
    rules = checked_rules(rules)
    if not isinstance(groups, Mapping) or not groups:
        raise InputError(f"groups must be a dict from names to lists of agents, not {shown(groups)}")
    members = {str(name): sequence(f"the group {shown(name)}", specs) for name, specs in groups.items()}
    for name in (name for name, specs in members.items() if len(specs) < 2):
        raise InputError(
            f"the group {name!r} needs at least two models for an interval over seeds; evaluate a single one"
        )
    specs = [spec for each in members.values() for spec in each]
    if len(specs) > MAX_MODELS:
        raise InputError(f"a comparison takes at most {MAX_MODELS:,} models, not {len(specs):,}")
    pairs = [(index, len(specs)) for index in range(len(specs))]
    results = play_series([*specs, opponent], pairs, rules, matches, seed, workers, progress)

    summaries, outcomes, remaining = [], {}, iter(results)
    for name, each in members.items():
        own = list(islice(remaining, len(each)))
        outcomes[name], rates = np.array([result.outcomes for result in own]), tuple(result.win_rate for result in own)
        figures = mean_interval_over_seeds(outcomes[name].mean(axis=0), seed_margin(rates))
        summaries.append(Group(name, *figures, tuple(result.a for result in own), rates))
    differences = tuple(_difference(first, second, outcomes) for first, second in combinations(members, 2))
    last = results[-1]
    return Comparison(tuple(summaries), differences, last.b, last.matches, rules, last.seed, last.version)
