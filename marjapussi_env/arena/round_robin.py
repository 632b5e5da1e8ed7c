"""A round robin with ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np

from ..agents.loading import Spec
from ..game.rules import GameRules, checked_rules
from ..support.checks import InputError, sequence
from .duplicate import Progress
from .exports import csv_text, plain_data
from .intervals import Rate
from .ratings import rate
from .series import load_all, play_series

MAX_AGENTS = 64


@dataclass(frozen=True)
class Standing:
    name: str
    sha256: str | None
    rating: float
    ci_low: float
    ci_high: float
    version: str | None  # of a shipped model


@dataclass(frozen=True)
class Tournament:
    """The result of `tournament`, with the agents in the order given.

    `cross_table[i][j]` is agent i's win rate against j, with its interval.
    """

    standings: tuple[Standing, ...]
    cross_table: tuple[tuple[Rate | None, ...], ...]
    matches: int  # of each pairing
    rules: GameRules
    seed: int
    version: str

    def ranking(self) -> list[int]:
        """The agents' indices, best first."""
        return sorted(range(len(self.standings)), key=lambda index: -self.standings[index].rating)

    def to_dict(self) -> dict[str, Any]:
        """The result as `tournament --json` prints it."""
        keys = ("win_rate", "ci_low", "ci_high")
        cells = [[cell and dict(zip(keys, cell, strict=True)) for cell in row] for row in self.cross_table]
        return {**plain_data(self), "cross_table": cells}

    def to_csv(self) -> str:
        """A row for each agent and opponent."""
        headings = ["agent", "rating", "rating_low", "rating_high", "opponent", "win_rate", "ci_low", "ci_high"]
        rows = (
            [own.name, *(round(value, 1) for value in (own.rating, own.ci_low, own.ci_high)), other.name, *cell]
            for own, row in zip(self.standings, self.cross_table, strict=True)
            for other, cell in zip(self.standings, row, strict=True)
            if cell
        )
        return csv_text([*headings, "matches"], ([*row, self.matches] for row in rows))


def tournament(
    agents: Sequence[Spec],
    rules: GameRules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Every pair meets on the same shuffles. With three players, each agent sits against two copies of the other."""
    rules, specs = checked_rules(rules), sequence("agents", agents)
    if not 2 <= len(specs) <= MAX_AGENTS:
        raise InputError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {len(specs)}")
    everyone = range(len(specs))
    pairs = [(a, b) for a, b in (combinations if rules.sides == 2 else permutations)(everyone, 2)]
    loaded = load_all(specs, rules)
    results = play_series([(loaded[a], loaded[b], None) for a, b in pairs], rules, matches, seed, workers, progress)

    cells, entrants = {}, {}
    for (a, b), result in zip(pairs, results, strict=True):
        entrants[a], entrants[b] = result.a, result.b
        cells[a, b] = result.win_rate, result.ci_low, result.ci_high
        if rules.sides == 2:
            cells[b, a] = 1 - result.win_rate, 1 - result.ci_high, 1 - result.ci_low
    ratings = np.transpose(rate(np.array(pairs), np.array([each.outcomes for each in results]), rules.sides)).tolist()
    return Tournament(
        standings=tuple(
            Standing(entrants[i].name, entrants[i].sha256, rating, low, high, entrants[i].version)
            for i, (rating, low, high) in enumerate(ratings)
        ),
        cross_table=tuple(tuple(cells.get((a, b)) for b in everyone) for a in everyone),
        matches=results[0].matches,
        rules=rules,
        seed=results[0].seed,
        version=results[0].version,
    )
