"""One process's games for a segment of the run: their variants, their starting scores and who sits against the learner.

A segment is a fixed number of updates, and its games depend only on the seed and the moves made. So a checkpoint needs
only those moves, and resuming replays them through the public interface.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import marjapussi_env as mp
from marjapussi_env.agents.runner import Source
from marjapussi_env.engine.state import GOAL
from marjapussi_env.game.rules import variants

from ..config import PlayConfig

UPDATES_PER_SEGMENT = 64
LEARNER = -1
_START_ROWS = 2048


class Segment:
    def __init__(
        self, play: PlayConfig, rules: mp.Rules, rng: np.random.Generator, fixed: Sequence[Source], past: Source | None
    ) -> None:
        games = play.games
        every_variant = variants(rules.players)
        mixed = [every_variant[i] for i in rng.integers(len(every_variant), size=round(games * play.other_variants))]
        random_rows = rng.integers(GOAL, size=(_START_ROWS, rules.sides))
        random_rows[round(_START_ROWS * play.random_scores) :] = 0
        self.env = mp.BatchEnv(
            mixed + [rules] * (games - len(mixed)),
            seed=int(rng.integers(2**63)),
            skip_forced=True,
            episode="deal",
            start_scores=random_rows.tolist(),
        )
        self.step = self.env.reset()
        self.moves: list[NDArray[np.int8]] = []

        # In a game with an opponent, the learner holds one side and the opponent all the others.
        self.opponents = [*fixed, past] if past else list(fixed)
        against_fixed = round(games * play.fixed_opponents)
        rivals = np.full(games, LEARNER)
        rivals[:against_fixed] = np.arange(against_fixed) % max(len(fixed), 1)
        rivals[against_fixed : against_fixed + round(games * play.past_snapshots)] = len(fixed)
        own_side = rng.integers(rules.sides, size=(games, 1)) == np.arange(rules.sides)
        self._holders = np.where(own_side, LEARNER, rng.permutation(rivals)[:, None])

    @property
    def side_to_act(self) -> NDArray[np.int64]:
        return self.step.seat % self._holders.shape[1]

    @property
    def holder_to_act(self) -> NDArray[np.int64]:
        """For each game, LEARNER or an index into `opponents`."""
        return self._holders[np.arange(len(self.env)), self.side_to_act]

    def play(self, actions: NDArray[np.integer]) -> mp.BatchStep:
        self.step = self.env.step(actions)
        self.moves.append(actions.astype(np.int8))
        return self.step
