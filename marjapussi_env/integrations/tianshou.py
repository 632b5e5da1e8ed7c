"""Tianshou: a native vector environment, an actor that obeys the mask, and its policy as an agent."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from ..agents.policy import Floats, PolicyAgent
from ..engine.state import Bytes, Ints
from ..envs.one_seat import OneSeat, OneSeatGames
from ..envs.spaces import action_space
from ..game.rules import Rules
from ..nn.interface import masked
from ..support.checks import InputError, integer_array, shown
from ..support.extras import needs_extra

with needs_extra("tianshou"):
    from tianshou.data import Batch
    from tianshou.utils.net.common import ModuleWithVectorOutput
    from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic


class SeatVectorEnv(OneSeat):
    """One seat in each of `num_envs` games, for a `Collector`. It takes the options of the Gymnasium environment.

    An observation has the keys `obs` and `mask`, which are the ones that Tianshou's DQN looks for.
    """

    is_async = False

    def __init__(self, num_envs: int, rules: Rules | None = None, seed: int | None = None, **options: Any) -> None:
        self._games = OneSeatGames(num_envs, rules, **options)
        self.action_space = [action_space()] * len(self)  # a list, as in Tianshou's vector environments
        self.seed(seed)

    def __len__(self) -> int:
        return len(self._games)

    def seed(self, seed: int | None = None) -> None:
        self._games.seed(seed)

    def _which(self, ids: Any) -> Ints:
        if ids is None:
            return self._games.all
        which = integer_array("env_id", np.atleast_1d(ids), np.size(ids))
        if len(np.intersect1d(which, self._games.all)) != len(which):
            raise InputError(f"env_id must be distinct numbers from 0 to {len(self) - 1}, not {shown(ids)}")
        return which

    def _seen(self, which: Ints) -> tuple[Batch, NDArray[Any]]:
        seen = self._games.observe(which)
        observations = Batch(obs=seen.pop("observation"), mask=seen.pop("action_mask").astype(np.bool_), **seen)
        return observations, np.array([{"env_id": index} for index in which.tolist()])

    def reset(self, env_id: Any = None, seed: int | None = None, options: Any = None) -> tuple[Batch, NDArray[Any]]:
        which = self._which(env_id)
        self._games.reset(which, seed, options)
        return self._seen(which)

    def step(self, action: ArrayLike, id: Any = None) -> tuple[Any, ...]:
        which = self._which(id)
        results = self._games.step(which, action)
        observations, infos = self._seen(which)
        return observations, *(each[which] for each in results), infos

    def render(self) -> list[Any]:
        return [self._games.frames.of(self._games.game(index)) for index in range(len(self))]

    def close(self) -> None:
        """There is nothing to release."""


class MaskedActor(DiscreteActor):
    """A `DiscreteActor` that gives logits, and none to an illegal action. Tianshou's PPO ignores masks."""

    def __init__(self, preprocess_net: ModuleWithVectorOutput, hidden_sizes: tuple[int, ...] = ()) -> None:
        actions = int(action_space().n)  # type: ignore[attr-defined]
        super().__init__(
            preprocess_net=preprocess_net, action_shape=actions, hidden_sizes=hidden_sizes, softmax_output=False
        )

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> tuple[torch.Tensor, Any]:
        logits, state = super().forward(obs.obs, state, info)
        return masked(logits, torch.as_tensor(obs.mask, device=logits.device)), state


class Critic(DiscreteCritic):
    """A `DiscreteCritic` that takes the same observations as `MaskedActor`."""

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> torch.Tensor:
        return super().forward(obs.obs, state, info)


def as_agent(policy: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """A Tianshou policy as an agent. It plays with the live weights, so it serves for self-play."""

    @torch.no_grad()
    def logits(observations: Floats, masks: Bytes) -> torch.Tensor:
        return policy(Batch(obs=Batch(obs=observations, mask=masks.astype(np.bool_)), info=Batch())).logits

    return PolicyAgent(logits, sample, seed)
