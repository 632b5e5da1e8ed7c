"""An update of PPO (Schulman et al., 2017): play a batch, then take gradient steps on its minibatches."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from ..config import PpoConfig
from ..errors import DivergedError
from .averaging import Averaging
from .learner import Learner
from .loss import HEALTH, Exploration, loss_of
from .optimisers import Optimisers
from .reward_scale import RewardScale
from .segment import Segment
from .selfplay import Decisions, Outcomes, Rollout, collect
from .stopwatch import Stopwatch
from .thinning import thin

_WARM_UP_UPDATES = 5
_LEAST_LR_SCALE = 0.02
_MAX_GRADIENT_NORM = 1.0
_EQUITY_STEPS = 2
_SIZE_STEP = 32
_LEAST_MINIBATCH = 2  # batch norm needs it


class Peers(Protocol):
    """The copies of the learner that share a batch, this one among them."""

    size: int

    def total(self, numbers: Sequence[float]) -> list[float]: ...
    def average_gradients(self, parameters: Sequence[Tensor]) -> None: ...
    def copy_from_first(self, tensors: Sequence[Tensor]) -> None: ...


class Schedule(NamedTuple):
    lr_scale: float
    exploration: Exploration


def _split(shuffled: Tensor, minibatches: int) -> tuple[Tensor, ...]:
    """The rows of each minibatch. Large ones are trimmed to a few sizes, as oneDNN compiles code for each size."""
    step = _SIZE_STEP * minibatches
    spare = len(shuffled) % step if len(shuffled) >= 16 * step else 0
    return shuffled[: len(shuffled) - spare].tensor_split(minibatches)


class Ppo:
    def __init__(self, learner: Learner, settings: PpoConfig, peers: Peers, normalise_rewards: bool) -> None:
        self.learner, self.settings, self._peers = learner, settings, peers
        self.reward_scale = RewardScale() if normalise_rewards else None
        self.optimisers = Optimisers(learner, settings)
        peers.copy_from_first(list(learner.network.state_dict().values()))  # a factory may have drawn from any source
        self.averaging = Averaging(self.optimisers.weights, settings.averaging)

    def schedule(self, updates: int, progress: float) -> Schedule:
        ppo, warmth = self.settings, min((updates + 1) / _WARM_UP_UPDATES, 1)
        entropy = ppo.entropy_start + (ppo.entropy_end - ppo.entropy_start) * progress
        barrier = ppo.barrier_start + (ppo.barrier_end - ppo.barrier_start) * progress
        return Schedule(warmth * max(1 - progress, _LEAST_LR_SCALE), Exploration(entropy, barrier))

    def update(
        self, games: Segment, horizon: int, schedule: Schedule, rng: np.random.Generator
    ) -> tuple[int, dict[str, float]]:
        """Returns the number of decisions that were made, and the update's metrics."""
        watch = Stopwatch()
        rollout = collect(self.learner.eval(), games, horizon, rng, watch)
        with watch("learning"):
            batch = rollout.decisions(self.learner, self._scale_for(rollout), self.settings.gae_lambda)
            unforced = (batch.seen.masks.sum(1) > 1).sum().item()
            moves, decisions = map(round, self._peers.total([len(batch.actions), unforced]))
            self.optimisers.scale_rates(schedule.lr_scale)
            self.learner.train()
            with self.averaging.set_aside():
                health = self._learn_to_play(batch, moves, schedule.exploration, rng, watch)
            with watch("torch"):
                self._learn_equity(rollout.outcomes)
            self._peers.copy_from_first(self._changing_buffers())
        return decisions, {
            **{f"ppo/{name}": value for name, value in health.items()},
            "ppo/learning_rate": schedule.lr_scale * self.settings.learning_rate,
            "time/decisions_per_second": decisions / watch.seconds,
            **watch.shares(),
        }

    def _scale_for(self, rollout: Rollout) -> float:
        if self.reward_scale is None:
            return 1.0
        paid = rollout.rewards[rollout.ended].astype(np.float64)
        return self.reward_scale.updated(*self._peers.total([np.square(paid).sum(), paid.size]))

    def _changing_buffers(self) -> list[Tensor]:
        """The network's stored buffers, such as batch norm's statistics, which each peer has moved its own way."""
        state = self.learner.network.state_dict(keep_vars=True).values()
        return [each for each in state if not isinstance(each, torch.nn.Parameter)]

    def _learn_to_play(
        self, batch: Decisions, moves: int, bonus: Exploration, rng: np.random.Generator, watch: Stopwatch
    ) -> dict[str, float]:
        """Take the gradient steps. `moves` counts the rows of all the peers, which must take as many steps each."""
        learner, ppo, advantages = self.learner, self.settings, batch.advantages
        squares, spread = self._peers.total(
            [advantages.square().sum().item(), batch.returns[:, 0].square().sum().item()]
        )
        advantages = advantages / ((squares / max(moves, 1)) ** 0.5 + 1e-8)
        minibatches = max(round(ppo.kept_share * moves / self._peers.size / ppo.minibatch), 1)
        importance = (advantages.abs() * (1 - batch.log_probabilities.exp())).cpu().numpy()
        health = torch.zeros(len(HEALTH), device=learner.device)

        for _ in range(ppo.epochs):
            kept, weights = (
                torch.from_numpy(each).to(learner.device) for each in thin(importance, ppo.kept_share, rng)
            )
            for rows in _split(kept, minibatches):
                learner.zero_grad()
                # A peer whose games gave it too few rows has no gradient, but must still join in the step.
                if len(rows) >= _LEAST_MINIBATCH:
                    minibatch = batch.select(rows)
                    with watch("torch"):
                        loss, metrics = loss_of(learner, ppo, minibatch, advantages[rows], weights[rows], bonus)
                        loss.backward()
                    health += metrics
                self._step(health, watch)

        means = dict(zip(HEALTH, (health / (minibatches * ppo.epochs)).tolist(), strict=True))
        return {**means, "explained_variance": 1 - squares / (spread + 1e-12)}

    def _step(self, health: Tensor, watch: Stopwatch) -> None:
        self.optimisers.complete_gradients()
        self._peers.average_gradients(self.optimisers.weights)
        with watch("torch"):
            norm = torch.nn.utils.clip_grad_norm_(self.optimisers.weights, _MAX_GRADIENT_NORM, foreach=True)
            if not (norm + health.sum()).isfinite():
                raise DivergedError("the loss is no longer finite")
            self.optimisers.muon.step()
            self.optimisers.adam.step()
            self.averaging.follow()

    def _learn_equity(self, outcomes: Outcomes) -> None:
        for _ in range(_EQUITY_STEPS):
            self.optimisers.equity.zero_grad()
            self.learner.equity.loss(outcomes.cells, outcomes.chances_after).backward()
            self._peers.average_gradients(list(self.learner.equity.parameters()))
            self.optimisers.equity.step()
