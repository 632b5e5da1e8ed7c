"""Everything that is learned: the policy's network, the critic and the match equity."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

import marjapussi_env as mp
from marjapussi_env.game.rules import GameRules
from marjapussi_env.nn.inputs import arrays_for
from marjapussi_env.nn.interface import masked, outputs_of

from .critic import Critic
from .precision import mixed_precision


class LearnerInputs(NamedTuple):
    """The learner's inputs for a batch of decisions, as arrays or as tensors."""

    network: dict[str, Any]
    critic: dict[str, Any]
    masks: Any
    labels: dict[str, Any]  # for a user's loss alone

    def map(self, change: Callable[..., Any], *others: Self) -> "LearnerInputs":
        """Apply a function to each array, with the matching array of each of `others` as further arguments."""
        every = (self, *others)
        return LearnerInputs(
            {name: change(*(each.network[name] for each in every)) for name in self.network},
            {name: change(*(each.critic[name] for each in every)) for name in self.critic},
            change(*(each.masks for each in every)),
            {name: change(*(each.labels[name] for each in every)) for name in self.labels},
        )


class Prediction(NamedTuple):
    """The learner's outputs for a batch of decisions. Values have a column per side, the mover's first."""

    logits: Tensor  # masked
    view_values: Tensor | None  # the network's own, from the view alone
    values: Tensor  # the critic's, which knows the hidden cards
    features: Tensor | None  # the network's


class Learner(nn.Module):
    """The policy's network, the critic and the game's `MatchEquity`, on one device."""

    def __init__(
        self,
        rules: GameRules,
        network: nn.Module,
        critic: Critic,
        equity: Any,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        super().__init__()
        self.network, self.critic, self.equity = network, critic, equity
        self.rules, self.sides, self.device, self.dtype = rules, rules.sides, device, dtype
        self.keeps_labels = False
        self.to(device)

    @property
    def precision(self) -> str:
        """The name of `dtype`, as a config writes it."""
        return str(self.dtype).removeprefix("torch.")

    def observe(self, env: mp.BatchEnv, games: np.ndarray | slice = slice(None)) -> LearnerInputs:
        """The inputs for some games. The network's come from views alone, so nothing hidden can reach the policy."""
        views = env.views() if isinstance(games, slice) else env.views().select(games)
        labels = (
            {"holders": env.holders()[games], "views": views.rows, "seats": views.seat} if self.keeps_labels else {}
        )
        return LearnerInputs(
            arrays_for(self.network, views), self.critic.arrays(env, views, games), views.legal_masks(), labels
        )

    def tensors(self, arrays: LearnerInputs) -> LearnerInputs:
        """The inputs as tensors on the learner's device."""
        return arrays.map(lambda array: torch.from_numpy(array).to(self.device))

    def forward(self, inputs: LearnerInputs) -> Prediction:
        with mixed_precision(self.network, self.device, self.dtype):
            logits, view_values, shared = outputs_of(self.network, inputs.network, self.rules)
            values, _ = self.critic(shared, inputs.critic)
        if view_values is not None:
            view_values = view_values.float()
            values = values + view_values.detach()
        return Prediction(masked(logits, inputs.masks), view_values, values, shared)
