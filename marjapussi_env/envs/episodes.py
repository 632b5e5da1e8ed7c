"""The options that every environment shares: what an episode is, what it pays, and where matches start."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..engine import state as s
from ..game.rules import GameRules
from ..game.setup import setup_keys
from ..game.spec import GameSpec
from ..support.checks import InputError, nearest, one_of, sequence, shown, whole_number
from .rewards import RewardFunction

MAX_DEALS = 1_000_000_000
MAX_START_SCORES = 100_000
SHARED_OPTIONS = (
    *("rules", "episode", "reward", "max_deals", "start_scores"),
    *("history", "on_illegal", "render_mode", "render_seat"),
)


def setup_in(rules: GameRules, options: object) -> dict[str, Any]:
    """The set-up arguments among `reset`'s options. Frameworks pass keys of their own, so others are no error."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, not {shown(options)}")
    known = (*setup_keys(rules), "position")
    for key in options:
        if key not in known and (near := nearest(key, known)):
            warnings.warn(f"reset ignores the option {shown(key)}; did you mean {near!r}?", stacklevel=3)
    setup = {key: options[key] for key in known if options.get(key) is not None}
    if "position" in setup and len(setup) > 1:
        raise InputError(f"a position has its own {next(iter(setup))}; leave that option out")
    return setup


@dataclass(frozen=True)
class Episodes:
    """The checked options `episode`, `reward` and `max_deals`."""

    by_deal: bool
    by_points: bool
    max_deals: int
    function: RewardFunction | None = None  # for a reward that the kernels do not compute
    forfeits_deals_left: bool = False  # see `forfeit_factor`

    @classmethod
    def checked(cls, spec: GameSpec, episode: object, reward: object, max_deals: object) -> Self:
        by_deal = one_of("episode", episode, ("match", "deal")) == "deal"
        max_deals = whole_number("max_deals", max_deals, 1, MAX_DEALS)
        sinks_for_ever = not spec.scores_have_floor
        if reward is None:
            reward = "points" if by_deal or sinks_for_ever else "win"  # or a new learner would never see a reward
        if not (isinstance(reward, str) and reward in ("win", "points")):
            return cls(by_deal, False, max_deals, RewardFunction(reward))
        if by_deal and reward == "win":
            others = "'points' or 'chance'"
            raise InputError(f"reward='win' needs episode='match', since most deals decide no match; use {others}")
        by_points = reward == "points"
        return cls(by_deal, by_points, max_deals, forfeits_deals_left=by_points and sinks_for_ever and not by_deal)

    def forfeit_factor(self, deal_number: Any) -> Any:
        """How many times the reward of a forfeit in this deal is paid. It takes a number or an array.

        A forfeit is scored as the worst possible deal. Where scores have no floor, a weak side loses more than that by
        playing the match out, and would learn to forfeit. So there it is paid once for each deal that was left.
        """
        return self.max_deals - deal_number if self.forfeits_deals_left else 1


class StartScores:
    """A mixin for an environment's `start_scores`, which are checked when set and read when a match starts."""

    _table: GameRules

    @property
    def start_scores(self) -> list[list[int]] | None:
        """Score rows from which each new match draws one. Assign to change them."""
        return self._start_scores.tolist() if self._has_start_scores else None

    @start_scores.setter
    def start_scores(self, rows: Any) -> None:
        listed = [[0] * self._table.sides] if rows is None else sequence("start_scores", rows)
        if not 1 <= len(listed) <= MAX_START_SCORES:
            raise InputError(f"start_scores must have 1 to {MAX_START_SCORES:,} rows or be None, not {len(listed):,}")
        check = self._table.spec.opening.checked_scores
        checked = [check(self._table, row, f"start_scores[{index}]") for index, row in enumerate(listed)]
        self._start_scores: s.Ints = np.stack(checked)
        self._has_start_scores = rows is not None
