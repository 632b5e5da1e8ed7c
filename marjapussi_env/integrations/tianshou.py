"""Tianshou: a native vector environment, an actor that obeys the mask, and its policy as an agent."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from ..agents.policy import PolicyAgent
from ..engine.state import Flags, Ints
from ..envs.frames import RENDER_METADATA
from ..envs.one_seat import OneSeat, OneSeatGames
from ..game.rules import GameRules, checked_rules
from ..nn.interface import masked
from ..support.checks import InputError, integer_array, seed_key, shown
from ..support.extras import needs_extra
from .illegal_moves import explaining_illegal_moves
from .live_network import LiveNetwork, PolicyInputs, check_actions, recurrent_policy_error, unwrapped

with needs_extra("tianshou"):
    from tianshou.algorithm.algorithm_base import Algorithm, Policy
    from tianshou.algorithm.multiagent.marl import MultiAgentPolicy
    from tianshou.data import Batch
    from tianshou.env import BaseVectorEnv
    from tianshou.utils.net.common import (
        ActionReprNetDataParallelWrapper,
        ActorCritic,
        DataParallelNet,
        ModuleWithVectorOutput,
        Net,
    )
    from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic

_KEYS = {"observation": "obs", "action_mask": "mask", "history": "history"}  # from our names to Tianshou's
_MASK_FIX = "A policy needs a MaskedActor, or must be of the DQN family, which finds the mask itself."


class _Observations(Batch):
    def mean(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refuse `VectorEnvNormObs`, whose `np.mean` calls this and would fail on the mask without saying why."""
        raise InputError("VectorEnvNormObs would rescale the mask; leave it out, since the values are small already")


def _batch(seen: dict[str, Any]) -> Batch:
    return Batch({_KEYS[name]: part != 0 if name == "action_mask" else part for name, part in seen.items()})


class _LegalActions(spaces.Discrete):
    """One game's action space, which samples only legal actions, since a `Collector` draws random moves from it."""

    def __init__(self, masks: Flags, index: int, rng: np.random.Generator) -> None:
        super().__init__(masks.shape[1], seed=rng)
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
        self, num_envs: int, rules: GameRules | None = None, seed: int | Sequence[int] | None = None, **options: Any
    ) -> None:
        self._games = OneSeatGames(num_envs, rules, **options)  # in place of the base class's workers
        self.env_num = self.wait_num = len(self._games)
        self._masks = np.zeros((self.env_num, self._games.rules.spec.actions), np.bool_)
        self._rng = np.random.default_rng()
        self._action_spaces = [_LegalActions(self._masks, index, self._rng) for index in range(self.env_num)]
        parts = {_KEYS[name]: part for name, part in self._games.observation_space.items()}
        space = spaces.Dict(parts)
        self._shared: dict[str, Any] = {"observation_space": space, "metadata": {**RENDER_METADATA}, "spec": None}
        self._shared |= {"reward_range": (-np.inf, np.inf), "render_mode": self._games.frames.mode}
        self.seed(seed)

    def seed(self, seed: int | Sequence[int] | None = None) -> list[Any]:
        """Seed the deals and the random moves, with one number for all the games or a list with one for each."""
        self._games.seed(seed)
        seeds = np.broadcast_to(np.array(seed, object), len(self)).tolist()
        self._rng.bit_generator.state = np.random.PCG64([seed_key(each) % 2**64 for each in seeds]).state
        return [[each] for each in seeds]

    def get_env_attr(self, key: str, id: Any = None) -> list[Any]:
        """An attribute for each game. The base class reads `action_space` and its like through this."""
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
        with explaining_illegal_moves(_MASK_FIX):
            results = self._games.step(which, action)
        observations, infos = self._seen(which)
        return observations, *(each[which] for each in results), infos

    def render(self) -> list[Any]:
        return [self._games.frames.of(self._games.game(index)) for index in range(len(self))]

    def close(self) -> None:
        """There is nothing to release."""


def _part(observations: Any, name: str) -> Any:
    """A part of the observations, under Tianshou's key or ours, which Tianshou's own vector environments keep."""
    for key in (_KEYS[name], name):
        if hasattr(observations, key):
            return getattr(observations, key)
    raise InputError(
        f"MaskedActor and Critic take observations with the key {name!r}, so do not flatten or filter them"
    )


class MaskedActor(DiscreteActor):
    """A `DiscreteActor` that gives masked logits, since Tianshou's PPO ignores masks. `rules` choose the game."""

    def __init__(
        self, preprocess_net: ModuleWithVectorOutput, hidden_sizes: tuple[int, ...] = (), rules: GameRules | None = None
    ) -> None:
        actions = checked_rules(rules).spec.actions
        super().__init__(
            preprocess_net=preprocess_net, action_shape=actions, hidden_sizes=hidden_sizes, softmax_output=False
        )

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> tuple[torch.Tensor, Any]:
        masks = _part(obs, "action_mask")
        check_actions("this MaskedActor", self.output_dim, masks, "build it with rules=env.rules")
        logits, state = super().forward(_part(obs, "observation"), state, info)
        return masked(logits, torch.as_tensor(masks, device=logits.device)), state


class Critic(DiscreteCritic):
    """A `DiscreteCritic` that takes the same observations as `MaskedActor`."""

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> torch.Tensor:
        return super().forward(_part(obs, "observation"), state, info)


def _takes_tianshous_keys(policy: Policy) -> bool:
    """Whether the policy reads the keys `obs` and `mask`, which its declared observation space may not show."""
    space = policy.observation_space
    if space is None or any(isinstance(module, MaskedActor) for module in policy.modules()):
        return True
    # Tianshou's own networks take one array, which a DQN finds in a dict only under `obs`.
    takes_array = type(unwrapped(getattr(policy, "model", None))).__module__.startswith("tianshou.")
    return isinstance(space, spaces.Dict) and ("obs" in space.spaces or takes_array)


class _Policy(LiveNetwork):
    def __init__(self, policy: Policy) -> None:
        space = policy.observation_space
        self.renames = _takes_tianshous_keys(policy)
        if not self.renames:
            inputs = PolicyInputs.of(space)
        elif isinstance(space, spaces.Dict) and "history" not in space.spaces:
            inputs = PolicyInputs.named(["observation", "action_mask"])
        else:
            inputs = PolicyInputs.named(_KEYS)
        super().__init__(policy, inputs)

    def logits(self, seen: Any) -> torch.Tensor:
        result = self.network(Batch(obs=_batch(seen) if self.renames else seen, info=Batch()))
        if result.get("state") is not None:
            raise recurrent_policy_error()
        if "dist" in result:  # an actor may give probabilities as its `logits`
            return result.dist.logits
        if "fractions" in result:  # FQF's quantiles are of unequal widths
            return (result.logits * result.fractions.taus.diff()[:, None]).sum(2)
        if "q_value" in result:
            raise InputError("BCQ chooses by two networks and ignores masks; give mp.PolicyAgent a function of them")
        return self.network.compute_q_value(result.logits, None) if result.logits.ndim == 3 else result.logits


class _Actor(LiveNetwork):
    """An actor or a Q network without its policy."""

    def logits(self, seen: Any) -> torch.Tensor:
        actor = self.network
        outputs, state = actor(_batch(seen) if isinstance(actor, MaskedActor) else seen["observation"])
        if state is not None:
            raise recurrent_policy_error()
        if outputs.ndim == 3:
            raise InputError("this network gives atoms or quantiles, which only its policy can weigh; pass the policy")
        gives_probabilities = actor.softmax if isinstance(actor, Net) else actor.softmax_output
        return outputs.float().clamp_min(torch.finfo(torch.float32).tiny).log() if gives_probabilities else outputs


def _policy_or_actor(holder: Any) -> Any:
    holder = unwrapped(holder)
    if isinstance(holder, Algorithm):
        return _policy_or_actor(holder.policy)
    if isinstance(holder, ActorCritic):
        return _policy_or_actor(holder.actor)
    if isinstance(holder, DataParallelNet | ActionReprNetDataParallelWrapper):
        return _policy_or_actor(holder.net)
    if isinstance(holder, MultiAgentPolicy):
        first, *others = holder.policies.values()
        if any(other is not first for other in others):
            raise InputError("the seats have different policies; pass one of the multi-agent policy's `policies`")
        return _policy_or_actor(first)
    return holder


def as_agent(policy: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """A Tianshou algorithm, policy or actor as an agent. It plays with the live weights, so it serves for self-play."""
    network = _policy_or_actor(policy)
    if isinstance(network, Policy):
        return _Policy(network).agent(sample, seed)
    if isinstance(network, MaskedActor) or type(network) in (DiscreteActor, Net):
        return _Actor(network, PolicyInputs.named(_KEYS)).agent(sample, seed)
    raise InputError(
        f"as_agent takes an algorithm, a policy, a MaskedActor, a DiscreteActor or a Net, not {shown(policy)}; "
        "for another network, pass its policy, which knows what the outputs mean"
    )
