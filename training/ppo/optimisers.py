"""The optimisers: Muon for the hidden matrices of any network, and Adam for all other weights."""

import torch
from torch import nn

from marjapussi_env.game.rules import GameRules

from ..config import PpoConfig
from .learner import Learner
from .muon import Muon

_EQUITY_RATE = 0.003
_MIXING_LAYERS = (nn.Linear, nn.RNNBase, nn.RNNCellBase, nn.MultiheadAttention)


def _heads(module: nn.Module, rules: GameRules) -> list[nn.Module]:
    """The output layers: those that the module names in `heads`, or else the linear layers of an output's size."""
    if isinstance(names := getattr(module, "heads", None), tuple) and all(isinstance(name, str) for name in names):
        return [module.get_submodule(name) for name in names]
    sizes = (1, rules.sides, rules.spec.actions, rules.spec.actions + rules.sides)
    return [layer for layer in module.modules() if isinstance(layer, nn.Linear) and layer.out_features in sizes]


def hidden_matrices(module: nn.Module, rules: GameRules) -> set[nn.Parameter]:
    """The weights that suit Muon, since they mix features. Embeddings, norms, biases and outputs suit Adam."""
    layers = list(module.modules())
    mixing = {each for layer in layers if isinstance(layer, _MIXING_LAYERS) for each in layer.parameters(recurse=False)}
    others = [*_heads(module, rules), *(layer for layer in layers if isinstance(layer, nn.Embedding))]
    return {each for each in mixing if each.ndim == 2} - {each for layer in others for each in layer.parameters()}


class Optimisers:
    """Muon and Adam for the network, the critic and the loss modules, and another Adam for the match equity."""

    def __init__(self, learner: Learner, loss: nn.Module, settings: PpoConfig) -> None:
        parts, self._rate = (learner.network, learner.critic), settings.learning_rate
        # One module lists each weight once, though a loss may hold the network too.
        self.weights = [each for each in nn.ModuleList([*parts, loss]).parameters() if each.requires_grad]
        by_muon = {each for part in parts for each in hidden_matrices(part, learner.rules)}
        self.muon = Muon([each for each in self.weights if each in by_muon], settings.weight_decay, learner.dtype)
        others = [each for each in self.weights if each not in by_muon]
        self.adam = torch.optim.Adam(others, betas=(settings.adam_momentum, 0.999), eps=1e-6, fused=True)
        self.equity = torch.optim.Adam([{"params": list(learner.equity.parameters())}], fused=True)

    def scale_rates(self, lr_scale: float) -> None:
        """Set the learning rates to a share of their peaks."""
        for optimiser, peak in ((self.muon, self._rate), (self.adam, self._rate / 2), (self.equity, _EQUITY_RATE)):
            for group in optimiser.param_groups:
                group["lr"] = lr_scale * peak

    def clear_gradients(self) -> None:
        for weight in self.weights:
            weight.grad = None

    def complete_gradients(self) -> None:
        """Give every weight a dense gradient. An unused weight has none, and a sparse embedding has a sparse one."""
        for weight in self.weights:
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad.to_dense()
