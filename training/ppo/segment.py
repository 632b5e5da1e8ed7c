"""One process's games for a segment of the run: their variants, their starting scores and who sits against the learner.

A segment is a fixed number of updates, and its games depend only on the seed and the moves made. So a checkpoint needs
only those moves, and resuming replays them through the public interface.
"""

from collections.abc import Sequence
from typing import NamedTuple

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


class OtherAgents(NamedTuple):
    """The agents that play beside the learner."""

    opponents: Sequence[Source] = ()
    partners: Sequence[Source] = ()
    past: Source | None = None


def _spread(games: int, share: float, agents: int) -> NDArray[np.int64]:
    """A share of the games, dealt out evenly among some agents."""
    return np.arange(round(games * share)) % max(agents, 1)


class Segment:
    def __init__(self, play: PlayConfig, rules: mp.Rules, rng: np.random.Generator, agents: OtherAgents) -> None:
        games, self._sides = play.games, rules.sides
        self.pays_chances = play.reward == "chance"  # by the learner's own table, and not by the environment's
        every_variant = variants(rules.players)
        mixed = [every_variant[i] for i in rng.integers(len(every_variant), size=round(games * play.other_variants))]
        random_rows = rng.integers(GOAL, size=(_START_ROWS, rules.sides))
        random_rows[round(_START_ROWS * play.random_scores) :] = 0
        self.env = mp.BatchEnv(
            mixed + [rules] * (games - len(mixed)),
            seed=int(rng.integers(2**63)),
            skip_forced=True,
            episode="match" if play.reward == "win" else "deal",
            reward=None if self.pays_chances else play.reward,
            start_scores=random_rows.tolist(),
        )
        self.step = self.env.reset()
        self.moves: list[NDArray[np.int8]] = []

        # In a game with an opponent, the learner holds one side and the opponent all the others.
        self.others = [*agents.opponents, *([agents.past] if agents.past else []), *agents.partners]
        fixed, rivals = _spread(games, play.fixed_opponents, len(agents.opponents)), np.full(games, LEARNER)
        rivals[: len(fixed)] = fixed
        rivals[len(fixed) : len(fixed) + round(games * play.past_snapshots)] = len(agents.opponents)
        own_side = rng.integers(rules.sides, size=(games, 1))
        is_own = own_side == np.arange(rules.players) % rules.sides
        self._holders = np.where(is_own, LEARNER, rng.permutation(rivals)[:, None])
        # A partner takes one of the two seats of that side.
        partners = _spread(games, play.fixed_partners, len(agents.partners))
        joined = rng.permutation(games)[: len(partners)]
        seats = own_side[joined, 0] + 2 * rng.integers(2, size=len(joined))
        self._holders[joined, seats] = len(self.others) - len(agents.partners) + partners

    @property
    def side_to_act(self) -> NDArray[np.int64]:
        return self.step.seat % self._sides

    @property
    def holder_to_act(self) -> NDArray[np.int64]:
        """For each game, LEARNER or an index into `others`."""
        return self._holders[np.arange(len(self.env)), self.step.seat]

    def play(self, actions: NDArray[np.integer]) -> mp.BatchStep:
        self.step = self.env.step(actions)
        self.moves.append(actions.astype(np.int8))
        return self.step
