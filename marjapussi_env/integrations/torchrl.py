"""TorchRL: a batched environment, an actor that obeys the mask, and that actor as an agent."""

from typing import Any, Self

import numpy as np
import torch

from ..agents.policy import PolicyAgent
from ..engine.batch import Flags
from ..engine.cards import ACTIONS
from ..envs.one_seat import OneSeat, OneSeatGames
from ..game.rules import Rules
from ..support.checks import InputError, integer_array, shown
from ..support.extras import needs_extra
from .advice import if_illegal
from .live_network import Inputs, LiveNetwork, remembers

with needs_extra("torchrl"):
    from tensordict import TensorDict
    from tensordict.nn import TensorDictModule
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.data.utils import ACTION_SPACE_MAP
    from torchrl.envs import EnvBase, ExplorationType, set_exploration_type
    from torchrl.modules import DistributionalQValueModule, MaskedCategorical, ProbabilisticActor

_ENDS = ("done", "terminated", "truncated")
_MASKS = (
    "Use masked_actor, or action_mask_key='action_mask' in a QValueActor and its EGreedyModule. "
    "Under SerialEnv or ParallelEnv, random moves cannot see the mask."
)


class _LegalActions(Categorical):
    """It draws the moves that are legal now, since TorchRL's random policies see only a clone of the spec.

    It accepts any action, as a loss needs for stored rows. In another shape it is a plain `Categorical`.
    """

    legal: Flags | None = None  # the environment writes into it

    def _following(self, twin: Self) -> Self:
        twin.legal = self.legal
        return twin

    def clone(self) -> Self:
        return self._following(super().clone())

    def to(self, dest: Any) -> Self:
        return self._following(super().to(dest))

    def rand(self, shape: Any = None) -> torch.Tensor:
        if self.legal is None and self.mask is None:
            return super().rand(shape)
        legal = torch.from_numpy(self.legal) if self.mask is None else self.mask  # the ActionMask transform's
        weights = (legal | ~legal.any(-1, keepdim=True)).float()  # a game that is over ignores its action
        weights = weights.expand(*(shape or ()), *weights.shape)
        return torch.multinomial(weights.reshape(-1, ACTIONS), 1).view(weights.shape[:-1]).to(self.device, self.dtype)


ACTION_SPACE_MAP[_LegalActions] = ACTION_SPACE_MAP[Categorical]  # value-based losses look up a spec's exact class


class SeatEnv(OneSeat, EnvBase):
    """One seat in each of `num_envs` games. It takes the options of the Gymnasium environment.

    Every row is a move of the learner, so TorchRL's value estimators and losses apply as they are.
    """

    def __init__(self, num_envs: int, rules: Rules | None = None, seed: int | None = None, **options: Any) -> None:
        games = OneSeatGames(num_envs, rules, **options)
        size = len(games)
        super().__init__(batch_size=[size], device="cpu")
        self._games = games
        self._set_seed(seed)
        specs = {
            name: Bounded(torch.from_numpy(box.low), torch.from_numpy(box.high), dtype=getattr(torch, box.dtype.name))
            for name, box in games.observation_space.items()
        }
        specs["action_mask"] = Binary(ACTIONS, dtype=torch.bool)
        self.observation_spec = Composite(specs).expand(size)
        self._describe_actions()
        self.reward_spec = Unbounded((size, 1))
        ends = {name: Categorical(2, (size, 1), dtype=torch.bool) for name in _ENDS}
        self.done_spec = Composite(ends, shape=(size,))

    def _describe_actions(self) -> None:
        actions = _LegalActions(ACTIONS, self.batch_size)
        actions.legal = self._legal = np.zeros((len(self._games), ACTIONS), np.bool_)
        self.action_spec = actions

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_legal" not in state:  # a pickle of release 1
            self._describe_actions()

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
        with if_illegal(_MASKS):
            rewards, terminated, truncated = self._games.step(which, actions[which])
        ends = dict(zip(_ENDS, (terminated | truncated, terminated, truncated), strict=True))
        if len(which) < len(actions):  # a game that stands still stays as it was
            for name, flags in ends.items():
                if name in tensordict:
                    flags |= tensordict[name].cpu().numpy().ravel() & ~np.isin(self._games.all, which)
        return self._seen(reward=rewards.astype(np.float32), **ends)


class _Masked(MaskedCategorical):
    """For logits of any precision, and the integer masks of TorchRL's own wrappers too."""

    def __init__(self, logits: torch.Tensor, mask: torch.Tensor) -> None:
        # An episode's last mask is all zeros, and -inf would give NaN.
        super().__init__(logits.float(), mask=mask.bool(), neg_inf=torch.finfo(torch.float16).min)


def masked_actor(network: torch.nn.Module) -> ProbabilisticActor:
    """An actor that draws only legal actions. `network` maps observations to 47 logits."""
    return ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=_Masked,
        return_log_prob=True,
    )


class _Actor(LiveNetwork):
    def logits(self, seen: Any) -> torch.Tensor:
        actor, rows = self.network, TensorDict(seen, device=self.device).auto_batch_size_(1)
        if "action_mask" in rows:
            rows["action_mask"] = rows["action_mask"].bool()
        if "action_value" not in actor.out_keys:
            return actor.get_dist(rows).logits
        with set_exploration_type(ExplorationType.DETERMINISTIC):  # a collector's may be in force
            values = actor(rows)["action_value"]
        for module in actor.modules():
            if isinstance(module, DistributionalQValueModule):
                return (values.exp() * module.support.to(values.device)[:, None]).sum(-2)
        return values


def as_agent(actor: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """A `ProbabilisticActor` or a `QValueActor` as an agent. It has the live weights, so it serves for self-play."""
    if not (hasattr(actor, "get_dist") or "action_value" in getattr(actor, "out_keys", ())):
        raise InputError(f"as_agent takes a ProbabilisticActor or a QValueActor, not {shown(actor)}")
    if "is_init" in actor.in_keys:
        raise remembers()
    return _Actor(actor, Inputs.named(actor.in_keys)).agent(sample, seed)
