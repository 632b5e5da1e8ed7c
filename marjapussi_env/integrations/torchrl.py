"""TorchRL: a batched environment, an actor that obeys the mask, and that actor as an agent."""

from typing import Any

import numpy as np
import torch

from ..agents.policy import Floats, PolicyAgent
from ..engine.cards import ACTIONS
from ..engine.state import Bytes
from ..envs.one_seat import OneSeat, OneSeatGames
from ..game.rules import Rules
from ..support.extras import needs_extra

with needs_extra("torchrl"):
    from tensordict import TensorDict
    from tensordict.nn import TensorDictModule
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase
    from torchrl.modules import MaskedCategorical, ProbabilisticActor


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
        self.action_spec = Categorical(ACTIONS, (size,))
        self.reward_spec = Unbounded((size, 1))
        ends = {name: Categorical(2, (size, 1), dtype=torch.bool) for name in ("done", "terminated", "truncated")}
        self.done_spec = Composite(ends, shape=(size,))

    def _set_seed(self, seed: int | None) -> None:
        self._games.seed(seed)

    def _seen(self, **columns: Any) -> TensorDict:
        seen = self._games.observe(self._games.all)
        seen["action_mask"] = seen["action_mask"].astype(np.bool_)
        return TensorDict(seen | {name: column[:, None] for name, column in columns.items()}, self.batch_size)

    def _reset(self, tensordict: TensorDict | None, options: Any = None) -> TensorDict:
        due = None if tensordict is None else tensordict.get("_reset", None)
        self._games.reset(self._games.all if due is None else np.flatnonzero(due.cpu().numpy()), options=options)
        return self._seen()

    def _step(self, tensordict: TensorDict) -> TensorDict:
        rewards, terminated, truncated = self._games.step(self._games.all, tensordict["action"].cpu().numpy())
        ends = {"terminated": terminated, "truncated": truncated, "done": terminated | truncated}
        return self._seen(reward=rewards.astype(np.float32), **ends)

    def rand_action(self, tensordict: TensorDict | None = None) -> TensorDict:
        """Legal ones, so that `check_env_specs`, a rollout without a policy and random warm-up frames all work."""
        actions = torch.multinomial(torch.from_numpy(self._games.masks()).float(), 1)[:, 0]
        return (TensorDict({}, self.batch_size) if tensordict is None else tensordict).set("action", actions)


def masked_actor(network: torch.nn.Module) -> ProbabilisticActor:
    """An actor that draws only legal actions. `network` maps observations to 47 logits."""
    return ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        distribution_kwargs={"neg_inf": -6e4},  # an episode's last mask is all zeros, and -inf would give NaN
        return_log_prob=True,
    )


def as_agent(actor: ProbabilisticActor, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """A `masked_actor` as an agent. It plays with the live weights, so it serves for self-play."""

    @torch.no_grad()
    def logits(observations: Floats, masks: Bytes) -> torch.Tensor:
        seen = TensorDict({"observation": observations, "action_mask": masks.astype(np.bool_)}, [len(masks)])
        return actor.get_dist_params(seen.to(next(actor.parameters()).device))["logits"]

    return PolicyAgent(logits, sample, seed)
