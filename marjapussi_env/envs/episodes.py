"""The options that every environment shares: what an episode is, what it pays, and where matches start."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..engine import state as s
from ..game.checks import InputError, one_of, sequence, whole_number
from ..game.rules import Rules
from ..game.setup import checked_scores

MAX_DEALS = 1_000_000_000
MAX_START_SCORES = 100_000


@dataclass(frozen=True)
class Episodes:
    by_deal: bool
    by_points: bool
    max_deals: int

    @classmethod
    def checked(cls, episode: object, reward: object, max_deals: object) -> Self:
        by_deal = one_of("episode", episode, ("match", "deal")) == "deal"
        reward = one_of("reward", reward, ("win", "points", None))
        if by_deal and reward == "win":
            raise InputError("reward='win' needs episode='match', since most deals decide no match; use 'points'")
        return cls(by_deal, by_deal or reward == "points", whole_number("max_deals", max_deals, 1, MAX_DEALS))


class StartScores:
    """Gives an environment its `start_scores`: checked when set, and read when a match starts."""

    _table: Rules

    @property
    def start_scores(self) -> list[list[int]] | None:
        """Score rows from which each new match draws one. Assign to change them."""
        return self._start_scores.tolist() if self._has_start_scores else None

    @start_scores.setter
    def start_scores(self, rows: Any) -> None:
        listed = [[0] * self._table.sides] if rows is None else sequence("start_scores", rows)
        if not 1 <= len(listed) <= MAX_START_SCORES:
            raise InputError(f"start_scores must have 1 to {MAX_START_SCORES:,} rows or be None, not {len(listed):,}")
        checked = [checked_scores(self._table, row, f"start_scores[{index}]") for index, row in enumerate(listed)]
        self._start_scores: s.Ints = np.stack(checked)
        self._has_start_scores = rows is not None
