"""Stable-Baselines3: a native `VecEnv` for `MaskablePPO`, and its policy as an agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..agents.policy import Floats, PolicyAgent
from ..engine.batch import Flags
from ..engine.state import Bytes
from ..envs.one_seat import OneSeat, OneSeatGames
from ..envs.spaces import action_space
from ..game.rules import Rules
from ..support.checks import InputError
from ..support.extras import needs_extra

with needs_extra("sb3"):
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.vec_env import VecEnv

Indices = int | Sequence[int] | None


class SeatVecEnv(OneSeat, VecEnv):
    """One seat in each of `num_envs` games. It takes the options of the Gymnasium environment.

    Observations are plain vectors, for `MlpPolicy`. `MaskablePPO` finds the masks by itself.
    """

    def __init__(self, num_envs: int, rules: Rules | None = None, **options: Any) -> None:
        self._games = OneSeatGames(num_envs, rules, **options)
        if options.get("history"):
            raise InputError("SeatVecEnv gives plain vectors; for history, use make_vec_env on the Gymnasium id")
        self.render_mode = self._games.frames.mode
        super().__init__(len(self._games), self._games.observation_space["observation"], action_space())
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)

    def _observe(self, which: NDArray[np.int64]) -> Floats:
        return self._games.observe(which)["observation"]

    def reset(self) -> Floats:
        if any(options != self._options[0] for options in self._options):
            raise InputError("set_options takes one dict for all the games")
        self._games.reset(self._games.all, self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return self._observe(self._games.all)

    def step_async(self, actions: NDArray[np.integer]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[dict[str, Any]]]:
        rewards, terminated, truncated = self._games.step(self._games.all, self._actions)
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(ended := np.flatnonzero(terminated | truncated)):
            for index, last in zip(ended, self._observe(ended), strict=True):
                infos[index] = {
                    "terminal_observation": last,
                    "TimeLimit.truncated": not terminated[index],
                    "episode": {"r": self._returns[index], "l": self._lengths[index]},  # what `Monitor` would add
                }
            self._returns[ended] = self._lengths[ended] = 0
            self._games.reset(ended)
        return self._observe(self._games.all), rewards.astype(np.float32), terminated | truncated, infos

    def action_masks(self) -> Flags:
        return self._games.masks()

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def _check_all(self, indices: Indices) -> None:
        if sorted(self._get_indices(indices)) != list(range(self.num_envs)):
            raise InputError("the games of a SeatVecEnv share their settings, so leave out `indices`")

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        self._check_all(indices)
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        if method_name == "render":
            return [self._games.frames.of(self._games.game(index)) for index in self._get_indices(indices)]
        self._check_all(indices)
        return [getattr(self, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


def as_agent(model: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """A `MaskablePPO`, or its policy, as an agent. It plays with the live weights, so it serves for self-play."""
    policy: MaskableActorCriticPolicy = getattr(model, "policy", model)
    keys = getattr(policy.observation_space, "spaces", None)  # the Gymnasium environment's observations are dicts

    @torch.no_grad()
    def logits(observations: Floats, masks: Bytes) -> torch.Tensor:
        seen = {"observation": observations, "action_mask": masks} if keys else observations
        return policy.get_distribution(policy.obs_to_tensor(seen)[0]).distribution.logits

    return PolicyAgent(logits, sample, seed)
