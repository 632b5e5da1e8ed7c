"""TorchRL: a batched environment, an actor that obeys the mask, and that actor as an agent."""

from typing import Any, Self

import numpy as np
import torch

from ..agents.policy import PolicyAgent
from ..engine.state import Flags
from ..envs.one_seat import OneSeat, OneSeatGames
from ..game.rules import GameRules
from ..support.checks import InputError, integer_array, shown
from ..support.extras import needs_extra
from .illegal_moves import explaining_illegal_moves
from .live_network import LiveNetwork, PolicyInputs, recurrent_policy_error, unwrapped

with needs_extra("torchrl"):
    from tensordict import TensorDict
    from tensordict.nn import (
        TensorDictModule,
        TensorDictModuleBase,
        TensorDictModuleWrapper,
        TensorDictSequential,
        WrapModule,
    )
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.data.utils import ACTION_SPACE_MAP
    from torchrl.envs import EnvBase, ExplorationType, set_exploration_type
    from torchrl.modules import DistributionalQValueModule, MaskedCategorical, ProbabilisticActor, QValueModule

_ENDS = ("done", "terminated", "truncated")
_MASK_FIX = (
    "Use masked_actor, or action_mask_key='action_mask' in a QValueActor and its EGreedyModule. "
    "Under SerialEnv or ParallelEnv, random moves cannot see the mask."
)


class _LegalActions(Categorical):
    """An action spec that draws only legal moves, since TorchRL's random policies see only a clone of the spec.

    It accepts any action, as a loss needs for stored rows. In another shape it is a plain `Categorical`.
    """

    legal: Flags | None = None  # the environment writes into it

    def _sharing_masks(self, twin: Self) -> Self:
        twin.legal = self.legal
        return twin

    def clone(self) -> Self:
        return self._sharing_masks(super().clone())

    def to(self, dest: Any) -> Self:
        return self._sharing_masks(super().to(dest))

    def rand(self, shape: Any = None) -> torch.Tensor:
        if self.legal is None and self.mask is None:
            return super().rand(shape)
        legal = torch.from_numpy(self.legal) if self.mask is None else self.mask  # the ActionMask transform's
        weights = (legal | ~legal.any(-1, keepdim=True)).float()  # a game that is over ignores its action
        weights = weights.expand(*(shape or ()), *weights.shape)
        drawn = torch.multinomial(weights.reshape(-1, weights.shape[-1]), 1)
        return drawn.view(weights.shape[:-1]).to(self.device, self.dtype)


ACTION_SPACE_MAP[_LegalActions] = ACTION_SPACE_MAP[Categorical]  # value-based losses look up a spec's exact class


class SeatEnv(OneSeat, EnvBase):
    """One seat in each of `num_envs` games. It takes the options of the Gymnasium environment.

    Every row is a move of the learner, so TorchRL's value estimators and losses apply as they are.
    """

    def __init__(self, num_envs: int, rules: GameRules | None = None, seed: int | None = None, **options: Any) -> None:
        games = OneSeatGames(num_envs, rules, **options)
        size = len(games)
        super().__init__(batch_size=[size], device="cpu")
        self._games = games
        self._set_seed(seed)
        specs = {
            name: Bounded(torch.from_numpy(box.low), torch.from_numpy(box.high), dtype=getattr(torch, box.dtype.name))
            for name, box in games.observation_space.items()
        }
        (actions,) = games.observation_space["action_mask"].shape
        specs["action_mask"] = Binary(actions, dtype=torch.bool)
        self.observation_spec = Composite(specs).expand(size)
        action_spec = _LegalActions(actions, self.batch_size)
        action_spec.legal = self._legal = np.zeros((size, actions), np.bool_)
        self.action_spec = action_spec
        self.reward_spec = Unbounded((size, 1))
        ends = {name: Categorical(2, (size, 1), dtype=torch.bool) for name in _ENDS}
        self.done_spec = Composite(ends, shape=(size,))

    def _set_seed(self, seed: int | None) -> None:
        self._games.seed(seed)

    def _seen(self, **columns: Any) -> TensorDict:
        seen = self._games.observe(self._games.all)
        seen["action_mask"] = self._legal[:] = seen["action_mask"].astype(np.bool_)
        seen |= {name: column[:, None] for name, column in columns.items()}
        return TensorDict(seen, self.batch_size, self.device)

    def _marked(self, tensordict: TensorDict | None, key: str) -> Any:
        marks = None if tensordict is None else tensordict.get(key, None)
        return self._games.all if marks is None else np.flatnonzero(marks.cpu().numpy())

    def _reset(self, tensordict: TensorDict | None, options: Any = None, seed: int | None = None) -> TensorDict:
        self._games.reset(self._marked(tensordict, "_reset"), seed, options)
        return self._seen()

    def _step(self, tensordict: TensorDict) -> TensorDict:
        which = self._marked(tensordict, "_step")
        actions = integer_array("actions", tensordict["action"].cpu().numpy(), len(self._games))
        with explaining_illegal_moves(_MASK_FIX):
            rewards, terminated, truncated = self._games.step(which, actions[which])
        ends = dict(zip(_ENDS, (terminated | truncated, terminated, truncated), strict=True))
        if len(which) < len(actions):  # a game that stands still stays as it was
            for name, flags in ends.items():
                if name in tensordict:
                    flags |= tensordict[name].cpu().numpy().ravel() & ~np.isin(self._games.all, which)
        return self._seen(reward=rewards.astype(np.float32), **ends)


class _Masked(MaskedCategorical):
    """A `MaskedCategorical` that takes logits of any precision, and the integer masks of TorchRL's wrappers."""

    def __init__(self, logits: torch.Tensor, mask: torch.Tensor) -> None:
        # A terminated episode's last mask is all zeros, and -inf would give NaN.
        super().__init__(logits.float(), mask=mask.bool(), neg_inf=torch.finfo(torch.float16).min)


def masked_actor(network: torch.nn.Module) -> ProbabilisticActor:
    """An actor that draws only legal actions. `network` maps observations to a logit for each action."""
    return ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=_Masked,
        return_log_prob=True,
    )


def _steps(actor: Any) -> list[Any]:
    """An actor's modules in order, with sequences and wrappers flattened. One with a user's `forward` stays whole."""
    actor = unwrapped(actor)
    if isinstance(actor, WrapModule) and isinstance(unwrapped(actor.func), TensorDictModuleBase):
        return _steps(actor.func)  # a sequence has wrapped it, since `DataParallel` hides its keys
    if type(actor).forward.__module__.startswith(("tensordict.", "torchrl.")):
        if isinstance(actor, TensorDictModuleWrapper):
            return _steps(actor.td_module)
        if isinstance(actor, TensorDictSequential):
            modules = actor.module.values() if isinstance(actor.module, torch.nn.ModuleDict) else actor.module
            return [step for module in modules for step in _steps(module)]
    return [actor]


def _scores_key(step: Any) -> Any:
    """The key under which a step writes its values of actions or its logits, if it does."""
    if isinstance(step, QValueModule):
        return step.action_value_key
    return next((key for key in ("action_value", "logits") if key in step.out_keys), None)


def _steps_up_to_choice(actor: Any) -> list[Any]:
    """The steps up to the one that chooses the action. Critics and exploration modules come after it."""
    steps = _steps(actor)
    choosers = [step for step in steps if hasattr(step, "get_dist") or isinstance(step, QValueModule)]
    choosers = choosers or [step for step in steps if _scores_key(step)]
    if not choosers:
        raise InputError(
            "as_agent needs a distribution over the actions, a QValueModule, or the key 'logits' or 'action_value', "
            f"and this actor writes only {shown(actor.out_keys)}"
        )
    last = next((step for step in choosers if "action" in step.out_keys), choosers[-1])
    return steps[: steps.index(last) + 1]


class _Actor(LiveNetwork):
    def logits(self, seen: Any) -> torch.Tensor:
        rows, (*steps, chooser) = TensorDict(seen, device=self.device).auto_batch_size_(1), self.network.module
        if "action_mask" in rows:
            rows["action_mask"] = rows["action_mask"].bool()
        with set_exploration_type(ExplorationType.DETERMINISTIC):  # a collector's may be in force
            for step in steps:
                rows = step(rows)
            if hasattr(chooser, "get_dist"):
                if not hasattr(distribution := chooser.get_dist(rows), "logits"):
                    raise InputError(f"as_agent needs a categorical distribution, not {type(distribution).__name__}")
                return distribution.logits
            scores = chooser(rows)[_scores_key(chooser)]
        for module in chooser.modules():
            if isinstance(module, DistributionalQValueModule):
                return (scores.exp() * module.support.to(scores.device)[:, None]).sum(-2)
        return scores


def as_agent(actor: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """A TorchRL actor as an agent, without its critic or exploration. It has the live weights, for self-play.

    That is a `ProbabilisticActor`, a `QValueActor`, or a sequence, wrapper or actor-critic operator that holds one.
    """
    if not isinstance(actor := unwrapped(actor), TensorDictModuleBase):
        raise InputError(
            f"as_agent takes a ProbabilisticActor, a QValueActor or a module that holds one, not {shown(actor)}; "
            "for a plain network, pass masked_actor(network)"
        )
    policy = TensorDictSequential(*_steps_up_to_choice(actor))
    if "is_init" in policy.in_keys:
        raise recurrent_policy_error()
    return _Actor(policy, PolicyInputs.named(policy.in_keys)).agent(sample, seed)
