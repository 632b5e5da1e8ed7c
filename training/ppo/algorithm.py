"""An update of PPO (Schulman et al., 2017): play a batch, then take gradient steps on its minibatches."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from marjapussi_env.nn.inputs import Arrays

from ..config import PpoConfig
from .averaging import Averaging
from .bidding import NO_BONUS, BidBonus, is_fair_sample
from .learner import Inputs, Learner
from .loss import Exploration, LossModules, ppo_terms
from .minibatch import Decisions, Minibatch
from .optimisers import Optimisers
from .reward_scale import RewardScale
from .segment import Segment
from .selfplay import Rollout, SelfPlay
from .step_log import StepLog
from .stopwatch import Stopwatch
from .thinning import thin
from .uploads import upload

_WARM_UP_UPDATES = 5
_LEAST_LR_SCALE = 0.02
_MAX_GRADIENT_NORM = 1.0
_EQUITY_STEPS = 2
_SIZE_STEP = 32
_LEAST_MINIBATCH = 2  # batch norm needs it


class Peers(Protocol):
    """The data-parallel copies of the learner, this one among them. `parallel.ranks.Ranks` implements it."""

    size: int

    def total(self, numbers: Sequence[float]) -> list[float]: ...
    def average_gradients(self, parameters: Sequence[Tensor]) -> None: ...
    def copy_from_leader(self, tensors: Sequence[Tensor]) -> None: ...


class Schedule(NamedTuple):
    """The annealed hyperparameters of one update."""

    lr_scale: float
    exploration: Exploration
    progress: float
    bid_bonus: BidBonus = NO_BONUS


def _split(shuffled: Tensor, minibatches: int) -> tuple[Tensor, ...]:
    """The rows of each minibatch. Large ones are trimmed to a few sizes, as oneDNN compiles code for each size."""
    step = _SIZE_STEP * minibatches
    spare = len(shuffled) % step if len(shuffled) >= 16 * step else 0
    return shuffled[: len(shuffled) - spare].tensor_split(minibatches)


class Ppo:
    """The PPO algorithm for one learner, with its optimisers and its moving average of the weights."""

    def __init__(
        self, learner: Learner, loss: LossModules, settings: PpoConfig, peers: Peers, normalise_rewards: bool
    ) -> None:
        self.learner, self.loss, self.settings, self._peers = learner, loss, settings, peers
        self._selfplay = SelfPlay(learner)
        self.reward_scale = RewardScale() if normalise_rewards else None
        self.optimisers = Optimisers(learner, loss, settings)
        peers.copy_from_leader(self._users_state())  # a factory may have drawn from any source
        self.averaging = Averaging(self.optimisers.weights, settings.averaging)

    def schedule(self, updates: int, progress: float) -> Schedule:
        """The learning rate, with warm-up and linear decay, and the linearly annealed exploration weights."""
        ppo, warm_up = self.settings, min((updates + 1) / _WARM_UP_UPDATES, 1)
        entropy = ppo.entropy_start + (ppo.entropy_end - ppo.entropy_start) * progress
        barrier = ppo.barrier_start + (ppo.barrier_end - ppo.barrier_start) * progress
        return Schedule(warm_up * max(1 - progress, _LEAST_LR_SCALE), Exploration(entropy, barrier), progress)

    def update(
        self, games: Segment, horizon: int, schedule: Schedule, rng: np.random.Generator
    ) -> tuple[int, dict[str, float]]:
        """Play `horizon` moves in each game and learn from them. Return the number of decisions and the metrics.

        Decisions are counted over all the peers, and forced moves are none.
        """
        watch = Stopwatch()
        self.learner.eval()
        rollout = self._selfplay.collect(games, horizon, rng, watch, schedule.bid_bonus)
        with watch("learning"):
            moves = rollout.own_moves(self._scale_for(rollout), self.settings.gae_lambda)
            self.optimisers.scale_rates(schedule.lr_scale)
            self.learner.train()
            with self.averaging.raw_weights():
                metrics = self._learn_to_play(rollout.inputs, moves, schedule, rng, watch)
            if rollout.equity_targets is not None:
                with watch("torch"):
                    self._learn_equity(rollout.equity_targets)
            self._peers.copy_from_leader([each for each in self._users_state() if not each.requires_grad])
        decisions = round(self._peers.total([rollout.decisions])[0])
        return decisions, {
            **metrics,
            **self._auction_metrics(rollout),
            "ppo/learning_rate": schedule.lr_scale * self.settings.learning_rate,
            "time/decisions_per_second": decisions / watch.seconds,
            **watch.shares(),
        }

    def _auction_metrics(self, rollout: Rollout) -> dict[str, float]:
        """How the deals of all the peers were bid, in a game with an auction."""
        if not self.learner.rules.spec.has("auction"):
            return {}
        auction = self.learner.rules.spec.part("auction")
        totals = self._peers.total(auction.totals(rollout.deals).tolist())
        is_fair = is_fair_sample(totals[0], rollout.ended.shape[1] * self._peers.size)
        return {**(auction.metrics(*totals) if is_fair else {}), "deals/bid_bonus": rollout.bid_bonus}

    def _scale_for(self, rollout: Rollout) -> float:
        """The factor that normalises the rollout's rewards."""
        if self.reward_scale is None:
            return 1.0
        paid = rollout.rewards[rollout.ended].astype(np.float64)
        return self.reward_scale.updated(*self._peers.total([np.square(paid).sum(), paid.size]))

    def _users_state(self) -> list[Tensor]:
        """The tensors of the network and the loss. Untrained ones, like batch norm's, drift apart between peers."""
        return [each for part in (self.learner.network, self.loss) for each in part.state_dict(keep_vars=True).values()]

    def _learn_to_play(
        self, inputs: Inputs, moves: Arrays, schedule: Schedule, rng: np.random.Generator, watch: Stopwatch
    ) -> dict[str, float]:
        """Take the gradient steps on the policy and the critic, and return their metrics."""
        learner, ppo, returns = self.learner, self.settings, moves["returns"][:, 0]
        advantages = returns - moves["values"][:, 0]
        count, squared_advantages, squared_returns = self._peers.total(
            [len(returns), *(np.square(each, dtype=np.float64).sum() for each in (advantages, returns))]
        )
        advantages /= (squared_advantages / max(count, 1)) ** 0.5 + 1e-8
        # Every peer must take as many steps, so their number goes by the moves of all.
        minibatches = max(round(ppo.kept_share * count / self._peers.size / ppo.minibatch), 1)
        # Roughly the size of each decision's policy gradient.
        importance = np.abs(advantages) * (1 - np.exp(moves["log_probabilities"]))
        batch, log = Decisions(inputs, **upload({**moves, "advantages": advantages}, learner.device)), StepLog()

        for _ in range(ppo.epochs):
            kept, weights = thin(importance, ppo.kept_share, rng)
            chosen = upload({"rows": kept, "weights": weights[kept]}, learner.device).values()
            for rows, their_weights in zip(*(_split(each, minibatches) for each in chosen), strict=True):
                self.optimisers.clear_gradients()
                # A peer whose games gave it too few rows has no gradient, but must still join in the step.
                if len(rows) >= _LEAST_MINIBATCH:
                    with watch("torch"):
                        self._backward(batch.select(rows), their_weights, schedule, log)
                self._step(log, watch)

        return {**log.means(), "ppo/explained_variance": 1 - squared_advantages / (squared_returns + 1e-12)}

    def _backward(self, decisions: Decisions, weights: Tensor, schedule: Schedule, log: StepLog) -> None:
        """Compute the gradient of a minibatch's loss: the mean of its terms, with the importance `weights`."""
        batch = Minibatch(self.learner, decisions, self.learner(decisions.inputs), schedule.progress)
        terms, diagnostics = ppo_terms(batch, self.learner.rules, self.settings, schedule.exploration)
        terms = self.loss(batch, terms)
        log.add_minibatch(terms, diagnostics, weights)
        (torch.stack(list(terms.values())).sum(0) * weights).mean().backward()

    def _step(self, log: StepLog, watch: Stopwatch) -> None:
        """Average the gradients over the peers, clip them, step the optimisers and update the EMA."""
        self.optimisers.complete_gradients()
        self._peers.average_gradients(self.optimisers.weights)
        with watch("torch"):
            log.add_step(torch.nn.utils.clip_grad_norm_(self.optimisers.weights, _MAX_GRADIENT_NORM, foreach=True))
            self.optimisers.muon.step()
            self.optimisers.adam.step()
            self.loss.after_step(self.learner.network)
            self.averaging.update()

    def _learn_equity(self, targets: Arrays) -> None:
        """Fit the match equity to the deals that ended in the rollout."""
        uploaded = upload(targets, self.learner.device)
        for _ in range(_EQUITY_STEPS):
            self.optimisers.equity.zero_grad()
            self.learner.equity.loss(**uploaded).backward()
            self._peers.average_gradients(list(self.learner.equity.parameters()))
            self.optimisers.equity.step()
