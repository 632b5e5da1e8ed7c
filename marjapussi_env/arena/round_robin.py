"""A round robin with ratings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Any

import numpy as np

from ..agents.loading import Spec
from ..game.rules import GameRules, checked_rules
from ..support.checks import InputError, sequence
from .chunks import OnIllegal
from .duplicate import DEFAULT_MAX_DEALS, Progress
from .exports import plain_data
from .intervals import Rate
from .ratings import rate
from .results import Result
from .series import illegal_moves_in, load_all, play_series

MAX_AGENTS = 64


@dataclass(frozen=True)
class Standing:
    """An agent's Elo rating, with its 95% interval."""

    name: str
    sha256: str | None
    rating: float
    ci_low: float
    ci_high: float
    version: str | None  # of a shipped model


@dataclass(frozen=True, repr=False)
class Tournament(Result):
    """The result of `tournament`, with the agents in the order given.

    `cross_table[i][j]` is agent i's win rate against j, with its interval. The diagonal of each table is None.
    """

    standings: tuple[Standing, ...]
    cross_table: tuple[tuple[Rate | None, ...], ...]
    matches: int  # of each pairing
    rules: GameRules
    seed: int
    version: str
    per_deal: tuple[tuple[Any, ...], ...]  # the game's figures for an average deal of i against j
    truncation_rates: tuple[tuple[float | None, ...], ...]  # the share of those matches that were cut off
    max_deals: int
    on_illegal: OnIllegal
    illegal_moves: dict[str, int] = field(hash=False)  # by the agent's name, in all its pairings

    def ranking(self) -> list[int]:
        """The agents' indices, best first."""
        return sorted(range(len(self.standings)), key=lambda index: -self.standings[index].rating)

    def to_dict(self) -> dict[str, Any]:
        """The result as `tournament --json` prints it."""
        keys = ("win_rate", "ci_low", "ci_high")
        cells = [[cell and dict(zip(keys, cell, strict=True)) for cell in row] for row in self.cross_table]
        return {**plain_data(self), "cross_table": cells}


def tournament(
    agents: Sequence[Spec],
    rules: GameRules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    max_deals: int = DEFAULT_MAX_DEALS,
    workers: int | None = None,
    on_illegal: OnIllegal = "raise",
    progress: Progress | None = None,
) -> Tournament:
    """Play a round robin on the same shuffles. With three players, each agent sits against two copies of the other."""
    rules, specs = checked_rules(rules), sequence("agents", agents)
    if not 2 <= len(specs) <= MAX_AGENTS:
        raise InputError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {len(specs)}")
    everyone = range(len(specs))
    pairs = [(a, b) for a, b in (combinations if rules.sides == 2 else permutations)(everyone, 2)]
    loaded = load_all(specs, rules, contenders=len(specs))
    pairings = [(loaded[a], loaded[b], None) for a, b in pairs]
    results = play_series(pairings, rules, matches, seed, max_deals, workers, on_illegal, progress)

    def table(values: dict[tuple[int, int], Any]) -> tuple[tuple[Any, ...], ...]:
        return tuple(tuple(values.get((a, b)) for b in everyone) for a in everyone)

    cells, per_deal, truncated, entrants = {}, {}, {}, {}
    for (a, b), result in zip(pairs, results, strict=True):
        entrants[a], entrants[b] = result.a, result.b
        cells[a, b] = result.win_rate, result.ci_low, result.ci_high
        per_deal[a, b], truncated[a, b] = result.a_per_deal, result.truncation_rate
        if rules.sides == 2:
            cells[b, a] = 1 - result.win_rate, 1 - result.ci_high, 1 - result.ci_low
            per_deal[b, a], truncated[b, a] = result.b_per_deal, result.truncation_rate
    ratings = np.transpose(rate(np.array(pairs), np.array([each.outcomes for each in results]), rules.sides)).tolist()
    return Tournament(
        standings=tuple(
            Standing(entrants[i].name, entrants[i].sha256, rating, low, high, entrants[i].version)
            for i, (rating, low, high) in enumerate(ratings)
        ),
        cross_table=table(cells),
        matches=results[0].matches,
        rules=rules,
        seed=results[0].seed,
        version=results[0].version,
        per_deal=table(per_deal),
        truncation_rates=table(truncated),
        max_deals=results[0].max_deals,
        on_illegal=on_illegal,
        illegal_moves=illegal_moves_in(results),
    )
