"""The loss: PPO's clipped objective, with terms for the values, for exploration and for guessing the hidden cards."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..config import PpoConfig
from .learner import Learner
from .selfplay import Decisions

# A deal moves a chance by about 0.2. This brings the value loss to the scale of the normalised policy loss.
_VALUE_SCALE = 25.0
_VIEW_VALUE_SHARE = 0.25
DIAGNOSTICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction")


class Exploration(NamedTuple):
    """The weights of the entropy bonus and of the log barrier."""

    entropy: float
    barrier: float


def loss_of(
    learner: Learner, ppo: PpoConfig, batch: Decisions, advantages: Tensor, weights: Tensor, bonus: Exploration
) -> tuple[Tensor, Tensor]:
    """The loss of a minibatch and its `DIAGNOSTICS`, each a mean over the decisions with importance `weights`."""
    prediction, legal = learner(batch.inputs), batch.inputs.masks.float()
    log_policy = prediction.logits.log_softmax(1)
    log_ratio = log_policy.gather(1, batch.actions[:, None])[:, 0] - batch.log_probabilities
    ratio = log_ratio.exp()
    # The clipped surrogate objective (Schulman et al., 2017, equation 7).
    policy_loss = -torch.min(ratio * advantages, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantages)

    # The entropy's gradient vanishes as a move's probability nears zero. That of the log barrier (Agarwal et al., 2021)
    # does not, so every legal move is still tried.
    entropy = -(prediction.logits.softmax(1) * log_policy).sum(1)
    barrier = (log_policy * legal).sum(1) / legal.sum(1)
    loss = policy_loss - bonus.entropy * entropy - bonus.barrier * barrier

    value_loss = (prediction.values - batch.returns).square().mean(1)
    loss = loss + ppo.value_weight * _VALUE_SCALE * value_loss
    if prediction.view_values is not None:
        view_value_loss = (prediction.view_values - batch.returns).square().mean(1)
        loss = loss + ppo.value_weight * _VALUE_SCALE * _VIEW_VALUE_SHARE * view_value_loss
    if ppo.hidden_cards_weight:
        guess = learner.critic.guess(prediction.features.float())
        truth = batch.inputs.critic["hidden"][..., : guess.shape[-1]]
        cross_entropy = functional.binary_cross_entropy_with_logits(guess, truth, reduction="none")
        loss = loss + ppo.hidden_cards_weight * cross_entropy.mean((1, 2))

    with torch.no_grad():
        # The KL divergence is Schulman's low-variance estimate, often called k3.
        kl, clipped = ratio - 1 - log_ratio, ((ratio - 1).abs() > ppo.clip).float()
        diagnostics = (torch.stack([policy_loss, value_loss, entropy, kl, clipped]) * weights).mean(1)
    return (loss * weights).mean(), diagnostics
