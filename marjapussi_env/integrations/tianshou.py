"""Tianshou: a native vector environment, an actor that obeys the mask, and its policy as an agent."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from ..agents.policy import PolicyAgent
from ..engine.batch import Flags
from ..engine.cards import ACTIONS
from ..engine.state import Ints
from ..envs.frames import RENDER_METADATA
from ..envs.one_seat import OneSeat, OneSeatGames
from ..game.rules import Rules
from ..nn.interface import masked
from ..support.checks import InputError, integer_array, seed_key, shown
from ..support.extras import needs_extra
from .advice import if_illegal
from .live_network import Inputs, LiveNetwork, remembers

with needs_extra("tianshou"):
    from tianshou.data import Batch
    from tianshou.env import BaseVectorEnv
    from tianshou.utils.net.common import ModuleWithVectorOutput
    from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic

_KEYS = {"observation": "obs", "action_mask": "mask", "history": "history"}  # ours, and Tianshou's
_MASKS = "A policy needs a MaskedActor, or must be of the DQN family, which finds the mask itself."


class _Observations(Batch):
    def mean(self, *args: Any, **kwargs: Any) -> NoReturn:
        """`np.mean` calls this, and would otherwise fail on the mask without saying why."""
        raise InputError("VectorEnvNormObs would rescale the mask; leave it out, since the values are small already")


def _batch(seen: dict[str, Any]) -> Batch:
    return Batch({_KEYS[name]: part != 0 if name == "action_mask" else part for name, part in seen.items()})


class _LegalActions(spaces.Discrete):
    """One game's actions. It samples the legal ones, since that is how a `Collector` draws its random moves."""

    def __init__(self, masks: Flags, index: int, rng: np.random.Generator) -> None:
        super().__init__(ACTIONS, seed=rng)
        self._masks, self._index = masks, index  # not the environment, since a policy keeps its space

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is None and probability is None and (legal := self._masks[self._index]).any():
            mask = legal.astype(np.int8)
        return super().sample(mask, probability)


class SeatVectorEnv(OneSeat, BaseVectorEnv):
    """One seat in each of `num_envs` games, for a `Collector`. It takes the options of the Gymnasium environment.

    An observation has the keys `obs` and `mask`, which are the ones that Tianshou's DQN looks for.
    """

    is_async = is_closed = False

    def __init__(
        self, num_envs: int, rules: Rules | None = None, seed: int | Sequence[int] | None = None, **options: Any
    ) -> None:
        self._games = OneSeatGames(num_envs, rules, **options)  # in place of the base class's workers
        self._describe()
        self.seed(seed)

    def _describe(self) -> None:
        self.env_num = self.wait_num = len(self._games)
        self._masks, self._rng = np.zeros((self.env_num, ACTIONS), np.bool_), np.random.default_rng()
        self._action_spaces = [_LegalActions(self._masks, index, self._rng) for index in range(self.env_num)]
        parts = {_KEYS[name]: part for name, part in self._games.observation_space.items()}
        space = spaces.Dict(parts)
        self._shared: dict[str, Any] = {"observation_space": space, "metadata": {**RENDER_METADATA}, "spec": None}
        self._shared |= {"reward_range": (-np.inf, np.inf), "render_mode": self._games.frames.mode}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ |= state
        if "_masks" not in state:  # a pickle of release 1
            self._describe()

    def seed(self, seed: int | Sequence[int] | None = None) -> list[Any]:
        """One number for all the games, or a list with one for each. It seeds the random moves too."""
        self._games.seed(seed)
        seeds = np.broadcast_to(np.array(seed, object), len(self)).tolist()
        self._rng.bit_generator.state = np.random.PCG64([seed_key(each) % 2**64 for each in seeds]).state
        return [[each] for each in seeds]

    def get_env_attr(self, key: str, id: Any = None) -> list[Any]:
        """The base class gets `action_space` and its like from here, as lists."""
        which = self._which(id).tolist()
        if key == "action_space":
            return [self._action_spaces[index] for index in which]
        return [self._shared[key] if key in self._shared else getattr(self, key)] * len(which)

    def set_env_attr(self, key: str, value: Any, id: Any = None) -> None:
        if len(self._which(id)) < len(self):
            raise InputError("the games of a SeatVectorEnv share their settings, so leave out `id`")
        if key in self._shared or key == "action_space":
            raise InputError(f"{key} is fixed when a SeatVectorEnv is made")
        setattr(self, key, value)

    def _which(self, ids: Any) -> Ints:
        if ids is None:
            return self._games.all
        which = integer_array("env_id", np.atleast_1d(ids), np.size(ids))
        if len(np.intersect1d(which, self._games.all)) != len(which):
            raise InputError(f"env_id must be distinct numbers from 0 to {len(self) - 1}, not {shown(ids)}")
        return which

    def _seen(self, which: Ints) -> tuple[Batch, NDArray[Any]]:
        observations = _batch(self._games.observe(which))
        self._masks[which] = observations.mask
        return observations, np.array([{"env_id": index} for index in which.tolist()])

    def reset(self, env_id: Any = None, seed: int | None = None, options: Any = None) -> tuple[Batch, NDArray[Any]]:
        which = self._which(env_id)
        self._games.reset(which, seed, options)
        observations, infos = self._seen(which)
        return _Observations(observations), infos

    def step(self, action: ArrayLike, id: Any = None) -> tuple[Any, ...]:
        which = self._which(id)
        with if_illegal(_MASKS):
            results = self._games.step(which, action)
        observations, infos = self._seen(which)
        return observations, *(each[which] for each in results), infos

    def render(self) -> list[Any]:
        return [self._games.frames.of(self._games.game(index)) for index in range(len(self))]

    def close(self) -> None:
        """There is nothing to release."""


def _part(observations: Any, name: str) -> Any:
    """Under either name, since Tianshou's own vector environments keep the Gymnasium environment's keys."""
    for key in (_KEYS[name], name):
        if hasattr(observations, key):
            return getattr(observations, key)
    raise InputError(
        f"MaskedActor and Critic take observations with the key {name!r}, so do not flatten or filter them"
    )


class MaskedActor(DiscreteActor):
    """A `DiscreteActor` that gives logits, and none to an illegal action. Tianshou's PPO ignores masks."""

    def __init__(self, preprocess_net: ModuleWithVectorOutput, hidden_sizes: tuple[int, ...] = ()) -> None:
        super().__init__(
            preprocess_net=preprocess_net, action_shape=ACTIONS, hidden_sizes=hidden_sizes, softmax_output=False
        )

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> tuple[torch.Tensor, Any]:
        logits, state = super().forward(_part(obs, "observation"), state, info)
        return masked(logits, torch.as_tensor(_part(obs, "action_mask"), device=logits.device)), state


class Critic(DiscreteCritic):
    """A `DiscreteCritic` that takes the same observations as `MaskedActor`."""

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> torch.Tensor:
        return super().forward(_part(obs, "observation"), state, info)


class _Policy(LiveNetwork):
    def __init__(self, policy: Any) -> None:
        space: Any = getattr(policy, "observation_space", None)  # Tianshou does not need one, so it may be missing
        keys = set(getattr(space, "spaces", ()))
        self.renames = space is None or "obs" in keys
        ours = [name for name, key in _KEYS.items() if space is None or key in keys or name == "action_mask"]
        super().__init__(policy, Inputs.named(ours) if self.renames else Inputs.of(space))

    def logits(self, seen: Any) -> torch.Tensor:
        result = self.network(Batch(obs=_batch(seen) if self.renames else seen, info=Batch()))
        if result.get("state") is not None:
            raise remembers()
        if "dist" in result:  # an actor may give probabilities as its `logits`
            return result.dist.logits
        if "fractions" in result:  # FQF's quantiles are of unequal widths
            return (result.logits * result.fractions.taus.diff()[:, None]).sum(2)
        if "q_value" in result:
            raise InputError("BCQ chooses by two networks and ignores masks; give mp.PolicyAgent a function of them")
        return self.network.compute_q_value(result.logits, None) if result.logits.ndim == 3 else result.logits


def as_agent(policy: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """A Tianshou policy or algorithm as an agent. It plays with the live weights, so it serves for self-play."""
    return _Policy(getattr(policy, "policy", policy)).agent(sample, seed)
