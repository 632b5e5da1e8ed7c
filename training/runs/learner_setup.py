"""Building the learner from a config."""

from typing import NamedTuple

import torch
from torch import nn

from marjapussi_env.engine.state import Floats
from marjapussi_env.nn.blueprint import Blueprint
from marjapussi_env.nn.inputs import arrays_for, encodes, input_names
from marjapussi_env.nn.interface import as_tensors, outputs_of
from marjapussi_env.nn.probes import probe_views
from marjapussi_env.nn.probing import seeded
from marjapussi_env.nn.tensor_file import Tensors

from ..config import REWARDS, Config
from ..parallel.devices import pick_dtype
from ..ppo.critic import Critic
from ..ppo.equity import new_equity
from ..ppo.learner import Learner
from ..streams import Purpose, fresh_seed, stream


class StartingWeights(NamedTuple):
    """What a fine-tune takes from its model. It is plain data, so any rank can receive it without a user's code."""

    network: Tensors
    chances: Floats  # the table of match equity


class BuiltLearner(NamedTuple):
    """A learner, with what a model file needs to say of its network."""

    learner: Learner
    blueprint: Blueprint
    values_are_chances: bool  # the network gives values, and they will be changes in the chance of winning


def _make_weights_dense(network: nn.Module) -> None:
    """Copy each weight that is a strided slice of a larger tensor, which fused Adam would misread."""
    for weight in network.parameters():
        if weight.stride() != torch.empty_like(weight).stride():
            weight.data = weight.data.clone()


def build_learner(config: Config, start: StartingWeights | None, device: torch.device) -> BuiltLearner:
    """A learner on the device, whose network is new or has the weights of `start`."""
    rules, size, pays_chances = config.variant, config.network, config.play.reward == "chance"
    blueprint, dtype = Blueprint(size.architecture, rules), pick_dtype(config.precision, device)
    with seeded(fresh_seed(stream(config.seed, Purpose.WEIGHTS)), device):
        network = (blueprint.build_with(start.network) if start else blueprint.build()).to(device)
        # This call gives lazy layers their weights, and shows which outputs the critic can build on.
        with blueprint.blaming("its first call"), torch.no_grad():
            outputs = outputs_of(network, as_tensors(arrays_for(network, probe_views(rules)), device), rules)
            _make_weights_dense(network)
        by_place = not encodes(network) and "suit_insight" in input_names(network)
        shared = outputs.features
        width = size.width if shared is None else shared.shape[-1]
        zero_sum = config.play.reward in REWARDS
        critic = Critic(rules, width, size.critic_blocks, shared is not None, by_place, zero_sum)
        equity = new_equity(rules, start.chances if start else None)
    learner = Learner(rules, network, critic, equity, device, dtype)
    return BuiltLearner(learner, blueprint, pays_chances and outputs.values is not None)
