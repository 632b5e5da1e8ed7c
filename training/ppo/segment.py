"""One process's games for a segment of the run: their variants, starting scores and seating.

A segment is a fixed number of updates, after which new games are dealt. Its games depend only on the seed and the moves
made, so a checkpoint stores those moves and no environment, and a resume replays them.
"""

import numpy as np
from numpy.typing import NDArray

import marjapussi_env as mp
from marjapussi_env.game.rules import GameRules

from ..config import PlayConfig
from .equity import learns_equity
from .seating import OtherAgents, Seating

UPDATES_PER_SEGMENT = 64
_START_ROWS = 2048
_MOST_DEALS = 200


class Segment:
    """A batch of games with its seating, and every move made in it so far."""

    def __init__(
        self, play: PlayConfig, rules: GameRules, rng: np.random.Generator, agents: OtherAgents, threads: int = 1
    ) -> None:
        games, self._sides = play.games, rules.sides
        self.pays_chances, equity = play.reward == "chance", rules.spec.part("equity")
        self.pays_own_chances = self.pays_chances and learns_equity(rules)  # by the learner's table, in `collect`
        every_variant = rules.variants(rules.players)
        mixed = [every_variant[i] for i in rng.integers(len(every_variant), size=round(games * play.other_variants))]
        random_rows = equity.random_scores(rng, _START_ROWS, rules.sides)
        random_rows[round(_START_ROWS * play.random_scores) :] = 0
        seed = int(rng.integers(2**63))
        self.seating = Seating(play, rules, rng, agents)
        # An agent with memory must be asked for its forced moves. Then every seat is, the learner's too.
        self.skips_forced = not self.seating.may_remember
        self.env = mp.BatchEnv(
            mixed + [rules] * (games - len(mixed)),
            seed=seed,
            threads=threads,
            copy=False,
            skip_forced=self.skips_forced,
            episode="match" if play.reward == "win" else "deal",
            reward=None if self.pays_own_chances else play.reward,
            max_deals=_MOST_DEALS if play.reward == "win" else equity.TRAINING_DEALS,
            start_scores=random_rows.tolist(),
        )
        self.step = self.env.reset()
        self.moves: list[NDArray[np.int8]] = []

    @property
    def side_to_act(self) -> NDArray[np.int64]:
        """For each game, the side whose turn it is."""
        return self.step.seat % self._sides

    @property
    def holder_to_act(self) -> NDArray[np.int64]:
        """For each game, who makes the next move, as `Seating` numbers them."""
        return self.seating.holder_to_act(self.step)

    @property
    def has_choice(self) -> NDArray[np.bool_]:
        """For each game, whether the seat to act has more than one legal move."""
        return np.ones(len(self.env), np.bool_) if self.skips_forced else self.step.action_mask.sum(1) > 1

    def play(self, actions: NDArray[np.integer]) -> mp.BatchStep:
        """Make one move in each game."""
        self.step = self.env.step(actions)
        self.moves.append(actions.astype(np.int8))
        self.seating.end_matches(self.step)
        return self.step

    def replay(self, moves: NDArray[np.int8]) -> None:
        """Make a checkpoint's moves again. Agents with memory are asked as they were, which restores that memory."""
        for actions in moves:
            self.seating.remind(self.env, self.holder_to_act)
            self.play(actions)
