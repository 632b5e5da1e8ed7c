"""The loss: PPO's clipped objective, with value, entropy and auxiliary terms."""

import torch
from torch import Tensor
from torch.nn import functional

from ..config import PpoConfig
from .critic import hidden_cards
from .learner import Learner
from .selfplay import Experience

# A deal moves a chance by about 0.2. This brings the value loss to the scale of the normalised policy loss.
_VALUE_SCALE = 25.0
_VIEW_VALUE_SHARE = 0.25
HEALTH = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction")


def loss_of(
    learner: Learner, ppo: PpoConfig, seen: Experience, rows: Tensor, advantages: Tensor, weights: Tensor, bonus: float
) -> tuple[Tensor, Tensor]:
    """The loss of a minibatch, and its HEALTH figures."""
    states, returns = seen.states[rows], seen.returns[rows]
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
