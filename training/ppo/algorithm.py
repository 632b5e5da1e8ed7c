"""An update of PPO: play a batch, then take gradient steps on its minibatches."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from ..config import PpoConfig
from ..errors import DivergedError
from .learner import Learner
from .loss import HEALTH, loss_of
from .optimisers import Optimisers
from .segment import Segment
from .selfplay import Experience, collect
from .stopwatch import Stopwatch
from .thinning import thin

_WARM_UP_UPDATES = 5
_LEAST_LR_SCALE = 0.02
_MAX_GRADIENT_NORM = 1.0
_EQUITY_STEPS = 2


class Peers(Protocol):
    """The copies of the learner that share a batch, this one among them."""

    size: int

    def total(self, numbers: Sequence[float]) -> list[float]: ...
    def average_gradients(self, parameters: Sequence[Tensor]) -> None: ...


class Schedule(NamedTuple):
    lr_scale: float
    entropy: float


class Ppo:
    def __init__(self, learner: Learner, settings: PpoConfig, peers: Peers) -> None:
        self.learner, self.settings, self._peers = learner, settings, peers
        self.optimisers = Optimisers(learner, settings)

    def schedule(self, updates: int, progress: float) -> Schedule:
        ppo, warmth = self.settings, min((updates + 1) / _WARM_UP_UPDATES, 1)
        entropy = ppo.entropy_start + (ppo.entropy_end - ppo.entropy_start) * progress
        return Schedule(warmth * max(1 - progress, _LEAST_LR_SCALE), entropy)

    def update(
        self,
        games: Segment,
        horizon: int,
        schedule: Schedule,
        playing: np.random.Generator,
        learning: np.random.Generator,
    ) -> tuple[int, dict[str, float]]:
        """Returns the number of decisions that were made, and the update's figures."""
        watch = Stopwatch()
        seen = collect(self.learner, games, horizon, self.settings.gae_lambda, playing, watch)
        with watch("learning"):
            decisions = round(self._peers.total([len(seen.actions)])[0])
            self.optimisers.scale_rates(schedule.lr_scale)
            health = self._learn_to_play(seen, decisions, schedule, learning)
            self._learn_equity(seen)
        return decisions, {
            **{f"ppo/{name}": value for name, value in health.items()},
            "ppo/learning_rate": schedule.lr_scale * self.settings.learning_rate,
            "time/decisions_per_second": decisions / watch.seconds,
            **watch.shares(),
        }

    def _learn_to_play(
        self, seen: Experience, decisions: int, schedule: Schedule, rng: np.random.Generator
    ) -> dict[str, float]:
        """`decisions` counts those of all the peers, which must take the same number of steps."""
        learner, ppo, advantages, weights = self.learner, self.settings, seen.advantages, self.optimisers.weights
        squares, spread = self._peers.total(
            [advantages.square().sum().item(), seen.returns[:, 0].square().sum().item()]
        )
        scale = (squares / max(decisions, 1)) ** 0.5 + 1e-8
        minibatches = max(round(ppo.kept_share * decisions / self._peers.size / ppo.minibatch), 1)
        pulls = (advantages.abs() * (1 - seen.log_probabilities.exp())).cpu().numpy()
        health = torch.zeros(len(HEALTH), device=learner.device)

        for _ in range(ppo.epochs):
            kept, shares = (torch.from_numpy(each).to(learner.device) for each in thin(pulls, ppo.kept_share, rng))
            for rows in kept.tensor_split(minibatches):
                if len(rows):
                    learner.zero_grad()
                    scaled = advantages[rows] / scale
                    loss, figures = loss_of(learner, ppo, seen, rows, scaled, shares[rows], schedule.entropy)
                    loss.backward()
                    health += figures
                else:  # only other agents moved here, but the peers wait for these gradients
                    for weight in weights:
                        weight.grad = torch.zeros_like(weight)
                self._peers.average_gradients(weights)
                norm = torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT_NORM, foreach=True)
                if not (norm + health.sum()).isfinite():
                    raise DivergedError("the loss is no longer finite")
                self.optimisers.muon.step()
                self.optimisers.adam.step()

        means = dict(zip(HEALTH, (health / (minibatches * ppo.epochs)).tolist(), strict=True))
        return {**means, "explained_variance": 1 - squares / (spread + 1e-12)}

    def _learn_equity(self, seen: Experience) -> None:
        for _ in range(_EQUITY_STEPS):
            self.optimisers.equity.zero_grad()
            self.learner.equity.loss(seen.cells, seen.chances_after).backward()
            self._peers.average_gradients(list(self.learner.equity.parameters()))
            self.optimisers.equity.step()
