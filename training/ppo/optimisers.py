"""Which optimiser moves which weights."""

import torch

from ..config import PpoConfig
from .learner import Learner
from .muon import Muon

_EQUITY_RATE = 0.003


class Optimisers:
    def __init__(self, learner: Learner, settings: PpoConfig) -> None:
        network, critic, self._rate = learner.network, learner.critic, settings.learning_rate
        critic.guess.requires_grad_(settings.hidden_cards_weight > 0)
        self.weights = [each for part in (network, critic) for each in part.parameters() if each.requires_grad]
        # Muon suits the layers that mix features. Biases and the layers that give outputs go to Adam.
        outputs = (network.policy, network.value.out, critic.value.out, critic.guess)
        of_outputs = {each for part in outputs for each in part.parameters()}
        by_muon = {each for each in self.weights if each.ndim == 2 and each not in of_outputs}
        self.muon = Muon([each for each in self.weights if each in by_muon], settings.weight_decay, learner.dtype)
        self.adam = torch.optim.Adam([each for each in self.weights if each not in by_muon], eps=1e-6, fused=True)
        self.equity = torch.optim.Adam(learner.equity.parameters(), fused=True)

    def scale_rates(self, lr_scale: float) -> None:
        """Set the learning rates to a share of their peaks."""
        for optimiser, peak in ((self.muon, self._rate), (self.adam, self._rate / 2), (self.equity, _EQUITY_RATE)):
            for group in optimiser.param_groups:
                group["lr"] = lr_scale * peak
