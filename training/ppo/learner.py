"""Everything that is learned, with its optimisers: what a checkpoint has to hold."""

import copy
from collections import defaultdict
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from marjapussi_env.nn.model_file import Model
from marjapussi_env.nn.network import Network, has_fast_bfloat16
from marjapussi_env.nn.tensor_file import Tensors

from ..config import Config
from ..errors import DivergedError
from ..streams import Purpose, fresh_seed, stream
from .critic import Critic
from .match_equity import MatchEquity
from .muon import Muon

POOL_SIZE = 8
_EQUITY_RATE = 0.003


def _stored_name(name: str) -> str:
    """Checkpoints call the match equity `race`."""
    return name.replace("equity.", "race.")


class Judgement(NamedTuple):
    features: Tensor
    logits: Tensor
    view_values: Tensor
    values: Tensor  # the critic's


class Learner(nn.Module):
    def __init__(self, config: Config, device: torch.device, start: Model | None) -> None:
        super().__init__()
        self.config, self.device = config, device
        sides, size = config.variant.sides, config.network
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(fresh_seed(stream(config.seed, Purpose.WEIGHTS)))
            self.network = Network(sides, size.width, size.blocks)
            self.critic = Critic(sides, size.width, size.critic_blocks)
            self.equity = MatchEquity(sides, start.chances if start else None)
        if start:
            self.network.load_state_dict(start.network.state_dict())
        self.to(device)
        self.critic.guess.requires_grad_(config.ppo.hidden_cards_weight > 0)
        # Past opponents stay on the CPU, like any other agent.
        past = range(POOL_SIZE if config.play.past_snapshots else 0)
        self.pool = nn.ModuleList(self.frozen_network() for _ in past)

        fast = config.precision == "bfloat16" or (config.precision == "auto" and has_fast_bfloat16(device))
        self.dtype = torch.bfloat16 if fast else torch.float32
        self.weights = [
            each for part in (self.network, self.critic) for each in part.parameters() if each.requires_grad
        ]
        # Muon suits the layers that mix features. Biases and the layers that give outputs go to Adam.
        outputs = (self.network.policy, self.network.value.out, self.critic.value.out, self.critic.guess)
        of_outputs = {each for part in outputs for each in part.parameters()}
        by_muon = {each for each in self.weights if each.ndim == 2 and each not in of_outputs}
        self.muon = Muon([each for each in self.weights if each in by_muon], config.ppo.weight_decay, self.dtype)
        self.adam = torch.optim.Adam([each for each in self.weights if each not in by_muon], eps=1e-6, fused=True)
        self.equity_adam = torch.optim.Adam(self.equity.parameters(), fused=True)

    def forward(self, states: Tensor, masks: Tensor) -> Judgement:
        """Only the critic's values depend on the hidden part of `states`."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            features = self.network.features(states)
            view_values = self.network.value(features)
            values = view_values.detach() + self.critic(features, states)
            return Judgement(features, self.network.logits(features, masks), view_values, values)

    def scale_learning_rates(self, lr_scale: float) -> None:
        """Set the learning rates to a share of their peaks."""
        rate = self.config.ppo.learning_rate
        for optimiser, peak in ((self.muon, rate), (self.adam, rate / 2), (self.equity_adam, _EQUITY_RATE)):
            for group in optimiser.param_groups:
                group["lr"] = lr_scale * peak

    def frozen_network(self) -> Network:
        network = copy.deepcopy(self.network).cpu()
        network.zero_grad()
        return network.requires_grad_(False)

    def join_pool(self, segments_played: int) -> None:
        """Reservoir sampling keeps the pool an even sample of the whole run."""
        slot = segments_played
        if segments_played >= POOL_SIZE:
            slot = int(stream(self.config.seed, Purpose.POOL, segments_played).integers(segments_played + 1))
        if slot < len(self.pool):
            self.pool[slot].load_state_dict(self.network.state_dict())

    def model(self, provenance: dict[str, Any]) -> Model:
        if not all(each.isfinite().all() for each in self.parameters()):
            raise DivergedError("the weights are no longer finite")
        return Model(self.frozen_network(), self.equity.table(), self.config.variant, provenance)

    def _optimisers(self) -> dict[str, torch.optim.Optimizer]:
        return {"muon": self.muon, "adam": self.adam, "race_adam": self.equity_adam}

    def tensors(self) -> Tensors:
        tensors = {f"weights/{_stored_name(name)}": tensor for name, tensor in self.state_dict().items()}
        for name, optimiser in self._optimisers().items():
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{name}/{index}/{key}": tensor for key, tensor in state.items()}
        return tensors

    def restore(self, tensors: Tensors) -> None:
        def under(prefix: str) -> Tensors:
            return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}

        self.load_state_dict({name: tensors[f"weights/{_stored_name(name)}"] for name in self.state_dict()})
        for name, optimiser in self._optimisers().items():
            state: dict[int, Tensors] = defaultdict(dict)
            for place, tensor in under(f"{name}/").items():
                index, key = place.split("/")
                state[int(index)][key] = tensor
            optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
