"""Cross-play: every pair of agents as partners against one opponent, to see whether their conventions carry over."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents.loading import Spec
from ..agents.spec import AgentSpec
from ..game.rules import GameRules, checked_rules
from ..support.checks import InputError, sequence
from .chunks import OnIllegal
from .duplicate import DEFAULT_MAX_DEALS, Progress
from .entrants import Entrant
from .exports import plain_data
from .intervals import Rate, mean_over_sets, paired_difference
from .results import Result
from .series import illegal_moves_in, load_all, play_series

MAX_PARTNERS = 32
DEFAULT_OPPONENT = AgentSpec("heuristic")
Matrix = tuple[tuple[float, ...], ...]


@dataclass(frozen=True, repr=False)
class CrossPlay(Result):
    """The result of `crossplay`.

    `matrix[i][j]` is the win rate of agent i with j as its partner, and so equals `matrix[j][i]`.
    The intervals cover the shuffles, for these very agents. A `Rate` is a figure and the ends of its interval.
    """

    agents: tuple[Entrant, ...]
    matrix: Matrix
    ci_low: Matrix
    ci_high: Matrix
    self_play: Rate  # the mean of the diagonal
    cross_play: Rate  # the mean of the other cells
    gap: Rate  # self-play less cross-play
    pair_gaps: tuple[tuple[Rate | None, ...], ...]  # the same for agents i and j alone
    opponent: Entrant
    matches: int  # of each pair
    rules: GameRules
    seed: int
    version: str
    per_deal: tuple[tuple[Any, ...], ...]  # the game's figures for each pair's average deal
    truncation_rates: Matrix  # the share of each pair's matches that were cut off
    max_deals: int
    on_illegal: OnIllegal
    illegal_moves: dict[str, int] = field(hash=False)  # by the agent's name, in all its pairings

    def to_dict(self) -> dict[str, Any]:
        """The result as `crossplay --json` prints it."""
        return plain_data(self)

    def cell(self, i: int, j: int) -> Rate:
        """`matrix[i][j]` with its interval."""
        return self.matrix[i][j], self.ci_low[i][j], self.ci_high[i][j]


def summary(own: NDArray[np.float64], mixed: NDArray[np.float64]) -> tuple[Rate, Rate, Rate]:
    """Self-play, cross-play and their gap, from the outcomes of each kind of pair as (pairs, sets)."""
    alone, together = own.mean(axis=0), mixed.mean(axis=0)
    own_step, mixed_step = 1 / (2 * len(own)), 1 / (2 * len(mixed))
    gap = paired_difference(alone - together, max(own_step, mixed_step))
    return mean_over_sets(alone, own_step), mean_over_sets(together, mixed_step), gap


def crossplay(
    agents: Sequence[Spec],
    opponent: Spec = DEFAULT_OPPONENT,
    rules: GameRules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    max_deals: int = DEFAULT_MAX_DEALS,
    workers: int | None = None,
    on_illegal: OnIllegal = "raise",
    progress: Progress | None = None,
) -> CrossPlay:
    """Every pair of agents, and each with itself, plays as partners against `opponent`, on the same shuffles."""
    rules, specs = checked_rules(rules), sequence("agents", agents)
    if rules.players == 3:
        raise InputError("with three players everyone plays alone, so there is no cross-play; try a line-up")
    if not 2 <= len(specs) <= MAX_PARTNERS:
        raise InputError(f"cross-play takes 2 to {MAX_PARTNERS} agents, not {len(specs)}")
    *loaded, against = load_all([*specs, opponent], rules, contenders=len(specs))
    everyone = range(len(specs))
    pairs = list(combinations_with_replacement(everyone, 2))
    pairings = [(loaded[i], against, None if i == j else loaded[j]) for i, j in pairs]
    played = play_series(pairings, rules, matches, seed, max_deals, workers, on_illegal, progress)
    results = dict(zip(pairs, played, strict=True))
    cells = [[results[min(i, j), max(i, j)] for j in everyone] for i in everyone]

    def among(chosen: Sequence[int]) -> tuple[Rate, Rate, Rate]:
        mixed = [cells[i][j].outcomes for i in chosen for j in chosen if i < j]
        return summary(np.array([cells[i][i].outcomes for i in chosen]), np.array(mixed))

    self_play, cross_play, gap = among(everyone)
    return CrossPlay(
        agents=tuple(each.entrant for each in loaded),
        matrix=tuple(tuple(cell.win_rate for cell in row) for row in cells),
        ci_low=tuple(tuple(cell.ci_low for cell in row) for row in cells),
        ci_high=tuple(tuple(cell.ci_high for cell in row) for row in cells),
        self_play=self_play,
        cross_play=cross_play,
        gap=gap,
        pair_gaps=tuple(tuple(None if i == j else among([i, j])[2] for j in everyone) for i in everyone),
        opponent=against.entrant,
        matches=cells[0][0].matches,
        rules=rules,
        seed=cells[0][0].seed,
        version=cells[0][0].version,
        per_deal=tuple(tuple(cell.a_per_deal for cell in row) for row in cells),
        truncation_rates=tuple(tuple(cell.truncation_rate for cell in row) for row in cells),
        max_deals=cells[0][0].max_deals,
        on_illegal=on_illegal,
        illegal_moves=illegal_moves_in(played),
    )
