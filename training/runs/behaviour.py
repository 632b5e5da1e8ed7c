"""Fingerprints of what a user's agent, reward or loss computes, so that an edit matters only if it changes that."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

import marjapussi_env as mp
from marjapussi_env.agents.factories import Factory
from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.game.rules import GameRules

Checksums = list[float]  # a fingerprint: the sum of some values' magnitudes, and a weighted sum of the values
_AGENT_DEALS = 8
_REWARD_GAMES, _REWARD_MOVES = 32, 400  # enough for matches to end
_TOLERANCE = 1e-6  # another machine may round differently


def fingerprint(compute: Callable[[], ArrayLike]) -> Checksums | None:
    """The checksums of what `compute` returns, or None if two calls disagree, as when it ignores its seed."""
    values, again = (np.ravel(compute()).astype(np.float64) for _ in range(2))
    if not np.array_equal(values, again):
        return None
    return [float(np.abs(values).sum()), float(values @ np.sin(np.arange(len(values))))]


def behaves_as(now: Checksums | None, before: Checksums | None, tolerance: float = _TOLERANCE) -> bool:
    """Whether the code still computes what it did. Without an earlier fingerprint, anything passes."""
    return before is None or (now is not None and np.allclose(now, before, rtol=0, atol=tolerance * before[0]))


def agent_fingerprint(factory: Factory) -> Checksums | None:
    """A fingerprint of the agent's moves in a few fixed deals against itself."""

    def moves() -> ArrayLike:
        (record,) = mp.collect(factory, factory.rules, matches=1, seed=0, max_deals=_AGENT_DEALS, workers=1)
        return [action for _, actions in record.deals() for action in actions]

    return fingerprint(moves)


def reward_fingerprint(reward: str, rules: GameRules) -> Checksums | None:
    """A fingerprint of what the reward pays in some fixed random games."""

    def payments() -> ArrayLike:
        env = mp.BatchEnv(rules, _REWARD_GAMES, seed=0, reward=reward, skip_forced=True)
        agent = mp.load_agent(AgentSpec("random"), rules, seed=0)
        env.reset()
        return [env.step(agent.act_batch(env.views())).rewards.copy() for _ in range(_REWARD_MOVES)]

    return fingerprint(payments)
