"""The loss: PPO's named terms for each decision, and the modules that may add to them, rescale or replace them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from marjapussi_env.game.rules import GameRules
from marjapussi_env.support.checks import shown
from marjapussi_env.support.importing import UserCodeError, users_code

from ..config import PpoConfig
from .bidding import exploration_weights
from .minibatch import Minibatch

Terms = dict[str, Tensor]
# A deal moves a chance by about 0.2. This brings the value loss to the scale of the normalised policy loss.
_VALUE_SCALE = 25.0
_VIEW_VALUE_SHARE = 0.25


class Exploration(NamedTuple):
    """The weights of the entropy bonus and of the log barrier."""

    entropy: float
    barrier: float


def ppo_terms(batch: Minibatch, rules: GameRules, ppo: PpoConfig, bonus: Exploration) -> tuple[Terms, Terms]:
    """PPO's weighted terms and its diagnostics, each with a value for every decision."""
    log_policy, legal, advantages = batch.log_policy, exploration_weights(rules, batch.action_mask), batch.advantages
    log_ratio = log_policy.gather(1, batch.actions[:, None])[:, 0] - batch.old_log_probabilities
    ratio = log_ratio.exp()
    # The clipped surrogate objective (Schulman et al., 2017, equation 7).
    policy_loss = -torch.min(ratio * advantages, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantages)

    # The entropy's gradient vanishes as a move's probability nears zero. That of the log barrier (Agarwal et al., 2021)
    # does not, so every legal move is still tried.
    entropy = -(batch.logits.softmax(1) * log_policy).sum(1)
    barrier = (log_policy * legal).sum(1) / legal.sum(1)
    terms = {"policy": policy_loss, "entropy": -bonus.entropy * entropy, "barrier": -bonus.barrier * barrier}

    value_loss = (batch.values - batch.returns).square().mean(1)
    terms["value"] = ppo.value_weight * _VALUE_SCALE * value_loss
    if batch.view_values is not None:
        view_value_loss = (batch.view_values - batch.returns).square().mean(1)
        terms["value"] = terms["value"] + ppo.value_weight * _VALUE_SCALE * _VIEW_VALUE_SHARE * view_value_loss

    with torch.no_grad():
        return terms, {
            "policy_loss": policy_loss.clone(),  # a module may change the term in place
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": ratio - 1 - log_ratio,  # Schulman's low-variance estimate, often called k3
            "clip_fraction": ((ratio - 1).abs() > ppo.clip).float(),
        }


def _checked(terms: Any, batch: Minibatch, culprit: str) -> Terms:
    """What a loss module returned, which must be float tensors by name, with a value for each decision."""
    if not (isinstance(terms, Mapping) and all(isinstance(name, str) and name for name in terms)):
        raise UserCodeError(f"{culprit} must return a dict of terms by name, such as {{**terms, 'mine': ...}}")
    for name, term in terms.items():
        if not (isinstance(term, Tensor) and term.is_floating_point() and term.shape == (len(batch),)):
            found = f"{term.dtype} of shape {tuple(term.shape)}" if isinstance(term, Tensor) else shown(term)
            raise UserCodeError(
                f"{culprit}: the term {shown(name)} must be a float tensor of shape ({len(batch)},), "
                f"with a value for each decision, not {found}"
            )
    if not any(term.requires_grad for term in terms.values()):
        raise UserCodeError(f"{culprit} must return at least one term that has a gradient")
    return dict(terms)


class LossModules(nn.ModuleDict):
    """The run's loss modules, under their names in a checkpoint. Each gets the terms that the one before returned."""

    def __init__(self) -> None:
        super().__init__()
        self._culprits: dict[str, str] = {}

    def append(self, name: str, module: nn.Module, culprit: str) -> None:
        """Add a module at the end. Errors call it `culprit`."""
        self[name], self._culprits[name] = module, culprit

    def forward(self, batch: Minibatch, terms: Terms) -> Terms:
        for name, module in self.items():
            with users_code(self._culprits[name]):
                returned = module(batch, terms)
            terms = _checked(returned, batch, self._culprits[name])
        return terms

    @torch.no_grad()
    def after_step(self, network: nn.Module) -> None:
        """Call each module's `after_step`, if it has one."""
        for name, module in self.items():
            if callable(hook := getattr(module, "after_step", None)):
                with users_code(f"{self._culprits[name]}: after_step"):
                    hook(network)
