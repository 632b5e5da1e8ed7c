"""The PPO update: the clipped objective, with value, entropy and auxiliary terms."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..errors import DivergedError
from ..parallel.ranks import Ranks
from .critic import hidden_cards
from .learner import Learner
from .selfplay import Experience
from .thinning import thin

# A deal moves a chance by about 0.2. This brings the value loss to the scale of the normalised policy loss.
_VALUE_SCALE = 25.0
_VIEW_VALUE_SHARE = 0.25
_MAX_GRADIENT_NORM = 1.0
_EQUITY_STEPS = 2
HEALTH = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction")


def loss_of(
    learner: Learner, seen: Experience, rows: Tensor, advantages: Tensor, weights: Tensor, bonus: float
) -> tuple[Tensor, Tensor]:
    """The loss of a minibatch, and its HEALTH figures."""
    ppo, states, returns = learner.config.ppo, seen.states[rows], seen.returns[rows]
    judgement = learner(states, seen.masks[rows])
    log_policy = judgement.logits.log_softmax(1)
    log_ratio = log_policy.gather(1, seen.actions[rows, None])[:, 0] - seen.log_probabilities[rows]
    ratio = log_ratio.exp()

    def mean(terms: Tensor) -> Tensor:
        return (terms.reshape(len(rows), -1).mean(1) * weights).mean()

    policy_loss = -mean(torch.min(ratio * advantages, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantages))
    entropy = -mean((judgement.logits.softmax(1) * log_policy).sum(1))
    value_loss = mean((judgement.values - returns).square())
    view_value_loss = mean((judgement.view_values - returns).square())
    loss = policy_loss - bonus * entropy
    loss = loss + ppo.value_weight * _VALUE_SCALE * (value_loss + _VIEW_VALUE_SHARE * view_value_loss)
    if ppo.hidden_cards_weight:
        guess, truth = learner.critic.guess(judgement.features.float()), hidden_cards(states).float()
        misses = functional.binary_cross_entropy_with_logits(guess, truth, reduction="none")
        loss = loss + ppo.hidden_cards_weight * mean(misses)

    with torch.no_grad():
        kl, clip_fraction = mean(ratio - 1 - log_ratio), mean(((ratio - 1).abs() > ppo.clip).float())
        return loss, torch.stack([policy_loss, value_loss, entropy, kl, clip_fraction])


def learn(
    learner: Learner, seen: Experience, decisions: int, bonus: float, rng: np.random.Generator, ranks: Ranks
) -> dict[str, float]:
    """Learn from one batch. `decisions` counts those of all ranks, which must take the same number of steps."""
    ppo, advantages = learner.config.ppo, seen.advantages
    squares, returns_squares = ranks.total([advantages.square().sum().item(), seen.returns[:, 0].square().sum().item()])
    scale = (squares / max(decisions, 1)) ** 0.5 + 1e-8
    minibatches = max(round(ppo.kept_share * decisions / ranks.size / ppo.minibatch), 1)
    pulls = (advantages.abs() * (1 - seen.log_probabilities.exp())).cpu().numpy()
    health = torch.zeros(len(HEALTH), device=learner.device)

    for _ in range(ppo.epochs):
        kept, weights = (torch.from_numpy(each).to(learner.device) for each in thin(pulls, ppo.kept_share, rng))
        for rows in kept.tensor_split(minibatches):
            if len(rows):
                learner.zero_grad()
                loss, figures = loss_of(learner, seen, rows, advantages[rows] / scale, weights[rows], bonus)
                loss.backward()
                health += figures
            else:  # only other agents moved on this rank, but the other ranks wait for its gradients
                for weight in learner.weights:
                    weight.grad = torch.zeros_like(weight)
            ranks.average_gradients(learner.weights)
            norm = torch.nn.utils.clip_grad_norm_(learner.weights, _MAX_GRADIENT_NORM, foreach=True)
            if not (norm + health.sum()).isfinite():
                raise DivergedError("the loss is no longer finite")
            learner.muon.step()
            learner.adam.step()

    for _ in range(_EQUITY_STEPS):
        learner.equity_adam.zero_grad()
        learner.equity.loss(seen.cells, seen.chances_after).backward()
        ranks.average_gradients(list(learner.equity.parameters()))
        learner.equity_adam.step()

    means = dict(zip(HEALTH, (health / (minibatches * ppo.epochs)).tolist(), strict=True))
    return {**means, "explained_variance": 1 - squares / (returns_squares + 1e-12)}
