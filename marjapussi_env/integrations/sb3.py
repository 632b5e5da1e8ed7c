"""Stable-Baselines3: a native `VecEnv` for `MaskablePPO`, and its policy as an agent."""

import time
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from gymnasium import spaces
from gymnasium.wrappers import NormalizeObservation
from numpy.typing import NDArray

from ..agents.policy import Floats, PolicyAgent
from ..engine.state import Flags
from ..envs.frames import RENDER_METADATA
from ..envs.one_seat import OneSeat, OneSeatGames
from ..envs.spaces import action_space
from ..game.rules import GameRules
from ..support.checks import InputError, shown
from ..support.extras import needs_extra
from .illegal_moves import explaining_illegal_moves
from .live_network import LiveNetwork, PolicyInputs, recurrent_policy_error, unwrapped

with needs_extra("sb3"):
    from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.policies import BasePolicy
    from stable_baselines3.common.vec_env import VecEnv, VecNormalize, unwrap_vec_normalize

Indices = int | Sequence[int] | None
_MASK_FIX = "Only MaskablePPO obeys masks, with the evaluate_policy and callbacks of sb3_contrib.common.maskable."


class SeatVecEnv(OneSeat, VecEnv):
    """One seat in each of `num_envs` games. It takes the options of the Gymnasium environment.

    Observations are plain vectors, for `MlpPolicy`. `MaskablePPO` finds the masks by itself.
    """

    def __init__(self, num_envs: int, rules: GameRules | None = None, **options: Any) -> None:
        self._games = OneSeatGames(num_envs, rules, **options)
        if options.get("history"):
            raise InputError("SeatVecEnv gives plain vectors; for history, use make_vec_env on the Gymnasium id")
        self.render_mode = self._games.frames.mode
        super().__init__(
            len(self._games), self._games.observation_space["observation"], action_space(self._games.rules.spec)
        )
        self.metadata["render_fps"] = RENDER_METADATA["render_fps"]
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._began = time.time()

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
        with explaining_illegal_moves(_MASK_FIX):
            rewards, terminated, truncated = self._games.step(self._games.all, self._actions)
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(ended := np.flatnonzero(terminated | truncated)):
            seconds = round(time.time() - self._began, 6)
            for index, last in zip(ended, self._observe(ended), strict=True):
                infos[index] = {
                    "terminal_observation": last,
                    "TimeLimit.truncated": not terminated[index],
                    "episode": {"r": self._returns[index], "l": self._lengths[index], "t": seconds},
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
        """True only for `Monitor`, since SB3 then trusts the episode statistics that this environment reports."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


class _Policy(LiveNetwork):
    def __init__(self, policy: Any, normalizer: Any) -> None:
        super().__init__(policy, PolicyInputs.of(policy.observation_space))
        self.normalizer = normalizer

    def logits(self, seen: Any) -> torch.Tensor:
        policy = self.network
        tensors, _ = policy.obs_to_tensor(seen if self.normalizer is None else self.normalizer.normalize_obs(seen))
        if hasattr(policy, "get_distribution"):
            return policy.get_distribution(tensors).distribution.logits
        if hasattr(policy, "q_net"):
            return policy.q_net(tensors)
        if hasattr(policy, "quantile_net"):
            return policy.quantile_net(tensors).mean(dim=1)
        return policy.action_net(policy.extract_features(tensors, policy.features_extractor))  # ARS

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # A policy keeps its last distribution, whose tensors torch cannot copy after an update.
        if (last := getattr(getattr(self.network, "action_dist", None), "distribution", None)) is not None:
            memo[id(last)] = None
        return super().__deepcopy__(memo)


def _saw_rescaled_observations(model: BaseAlgorithm) -> bool:
    """Whether the model's last observation lies below its space, as under `VecNormalize`. A saved model keeps it."""
    space, last = model.observation_space, model._last_obs  # noqa: SLF001
    if last is None:
        return False
    if isinstance(space, spaces.Dict):
        return any((last[name] < part.low).any() for name, part in space.items() if isinstance(part, spaces.Box))
    return isinstance(space, spaces.Box) and bool((last < space.low).any())


def _normalizer(model: Any, env: Any) -> VecNormalize | None:
    """The `VecNormalize` in `env`, or else in the model's own environment."""
    is_model = isinstance(model, BaseAlgorithm)
    if env is None and is_model:
        env = model.get_env()
    elif env is not None and not isinstance(env, VecEnv):
        raise InputError(f"env must be a VecEnv, such as the VecNormalize of the training, not {shown(env)}")
    if env is not None and any(env.env_is_wrapped(NormalizeObservation)):
        raise InputError("each NormalizeObservation keeps statistics of its own; train under VecNormalize instead")
    normalizer = unwrap_vec_normalize(env)
    if normalizer is None and is_model and _saw_rescaled_observations(model):
        raise InputError(
            "this model was trained on rescaled observations, and its file does not hold their statistics; "
            "pass env=VecNormalize.load(...)"
        )
    return normalizer


def as_agent(model: Any, sample: bool = False, seed: int | None = 0, *, env: Any = None) -> PolicyAgent:
    """A model, such as a `MaskablePPO`, or its policy as an agent. It has the live weights, so it serves for self-play.

    It applies the `VecNormalize` in `env`, which is by default the model's environment. A bare policy has none.
    """
    policy = unwrapped(model.policy if isinstance(model, BaseAlgorithm) else model)
    if not isinstance(policy, BasePolicy):
        raise InputError(f"as_agent takes a Stable-Baselines3 model or policy, not {shown(model)}")
    if isinstance(policy, RecurrentActorCriticPolicy):
        raise recurrent_policy_error()
    return _Policy(policy, _normalizer(model, env)).agent(sample, seed)
