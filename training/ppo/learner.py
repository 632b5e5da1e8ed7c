"""Everything that is learned: the policy's network, the critic and the match equity."""

import copy
from typing import NamedTuple

import torch
from torch import Tensor, nn

from marjapussi_env.nn.model_file import Model
from marjapussi_env.nn.network import Network

from ..config import NetworkConfig
from .critic import Critic
from .match_equity import MatchEquity


class Judgement(NamedTuple):
    features: Tensor
    logits: Tensor
    view_values: Tensor
    values: Tensor  # the critic's


class Learner(nn.Module):
    def __init__(
        self, sides: int, size: NetworkConfig, start: Model | None, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__()
        self.device, self.dtype = device, dtype
        self.network = Network(sides, size.width, size.blocks)
        self.critic = Critic(sides, size.width, size.critic_blocks)
        self.equity = MatchEquity(sides, start.chances if start else None)
        if start:
            self.network.load_state_dict(start.network.state_dict())
        self.to(device)

    def forward(self, states: Tensor, masks: Tensor) -> Judgement:
        """Only the critic's values depend on the hidden part of `states`."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            features = self.network.features(states)
            view_values = self.network.value(features)
            values = view_values.detach() + self.critic(features, states)
            return Judgement(features, self.network.logits(features, masks), view_values, values)

    def frozen_network(self) -> Network:
        network = copy.deepcopy(self.network).cpu()
        network.zero_grad()
        return network.requires_grad_(False)
