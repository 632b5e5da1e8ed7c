"""The minibatch that a loss gets: some decisions, their labels, and the learner's outputs for them."""

from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor, nn

import marjapussi_env as mp
from marjapussi_env.nn.inputs import arrays_for, encodes, input_names
from marjapussi_env.nn.interface import InputTensors, as_tensors, masked, outputs_of, typed

from .learner import HIDDEN, HOLDERS, LEGAL, SEATS, VIEWS, Inputs, Learner, Prediction
from .precision import mixed_precision


class Decisions(NamedTuple):
    """A training batch on the learner's device, with a row per move. Sides are counted from the mover's."""

    inputs: Inputs
    actions: Tensor
    log_probabilities: Tensor
    values: Tensor
    returns: Tensor
    advantages: Tensor  # normalised

    def select(self, rows: Tensor) -> "Decisions":
        """A copy of some rows."""
        inputs = {name: each.index_select(0, rows) for name, each in self.inputs.items()}
        return Decisions(inputs, *(each.index_select(0, rows) for each in self[1:]))


class Minibatch:
    """The decisions of one gradient step, as tensors on the learner's device with a row each.

    Values and returns have a column per side, the mover's first. docs/losses.md describes every attribute.
    """

    def __init__(self, learner: Learner, decisions: Decisions, prediction: Prediction, progress: float) -> None:
        self._learner, self._stored, self._features = learner, decisions.inputs, prediction.features
        self.action_mask = decisions.inputs[LEGAL]
        self.actions, self.old_log_probabilities = decisions.actions, decisions.log_probabilities
        self.advantages, self.returns, self.old_values = decisions.advantages, decisions.returns, decisions.values
        self.logits, self.log_policy = prediction.logits, prediction.logits.log_softmax(1)
        self.values, self.view_values = prediction.values, prediction.view_values
        self.progress = progress

    def __len__(self) -> int:
        return len(self.actions)

    @cached_property
    def inputs(self) -> InputTensors:
        """The network's inputs by name, in the types in which it gets them."""
        return typed(self._learner.network, self._learner.network_inputs(self._stored))

    @cached_property
    def features(self) -> Tensor | None:
        """The network's features as float32 (n, 4 suits, width), or None if it returns none."""
        return None if self._features is None else self._features.float()

    @cached_property
    def holders(self) -> Tensor:
        """Int64 (n, 36): the relative seat that holds each card, or -1 for a card that is in no hand."""
        return self._stored[HOLDERS].long()

    @cached_property
    def hidden_cards(self) -> Tensor:
        """Float32 (n, 4 suits, size): ones where the hidden cards are, in the order in which the network sees cards."""
        return self._stored[HIDDEN][..., : self._learner.critic.card_columns]

    @cached_property
    def views(self) -> mp.ViewBatch:
        """What the movers knew. It is on the host, so on a GPU it costs a wait."""
        rows, seats = (self._stored[name].cpu().numpy() for name in (VIEWS, SEATS))
        return mp.ViewBatch(self._learner.rules.spec, rows, seats)

    def log_policy_of(self, network: nn.Module) -> Tensor:
        """Another network's log probabilities for these decisions, masked like `log_policy`. It may take any inputs."""
        learner, stored = self._learner, self._stored
        if encodes(network) or not set(input_names(network)) <= stored.keys():
            inputs = as_tensors(arrays_for(network, self.views), learner.device)
        else:
            inputs = {name: stored[name] for name in input_names(network)}
        with mixed_precision(network, learner.device, learner.dtype):
            logits = outputs_of(network, inputs, learner.rules).logits
        return torch.log_softmax(masked(logits, self.action_mask), 1)
