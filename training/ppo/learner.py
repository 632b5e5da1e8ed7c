"""Everything that is learned: the policy's network, the critic and the match equity."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import marjapussi_env as mp
from marjapussi_env.game.rules import GameRules
from marjapussi_env.nn.inputs import Arrays, arrays_for, encodes, input_names
from marjapussi_env.nn.interface import masked, outputs_of
from marjapussi_env.support.importing import UserCodeError
from marjapussi_env.support.threads import Threads

from .critic import Critic
from .precision import mixed_precision

# A row for each decision, by name. Beside the names here, there are the view's arrays under their own.
Inputs = dict[str, Tensor]
LEGAL = "legal"  # the action masks, as booleans
HIDDEN = "hidden"  # the hidden cards, for the critic
HOLDERS, VIEWS, SEATS = "holders", "views", "seats"  # only for a user's loss
_ENCODED = "encoded/"  # begins the names of what a network's own `encode` makes
_INSIGHT = ("suit_insight", "deal_insight", "places")


class Prediction(NamedTuple):
    """The learner's outputs for a batch of decisions. Values have a column per side, the mover's first."""

    logits: Tensor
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
        self.keeps_labels = False  # whether the inputs include what only a user's loss may read
        self.to(device)

    @property
    def precision(self) -> str:
        """The name of `dtype`, as a config writes it."""
        return str(self.dtype).removeprefix("torch.")

    def _view_inputs(self) -> list[str]:
        """The names of the view's arrays that the network or the critic reads."""
        names = [*(() if encodes(self.network) else input_names(self.network)), *self.critic.view_inputs]
        return list(dict.fromkeys([*names, *(_INSIGHT if set(_INSIGHT[:2]) <= set(names) else ())]))

    def _other_arrays(self, env: mp.BatchEnv, games: np.ndarray | slice, views: mp.ViewBatch) -> Arrays:
        arrays: Arrays = {LEGAL: views.legal_masks(), HIDDEN: self.critic.hidden_cards(env, games)}
        if encodes(self.network):
            arrays |= {_ENCODED + name: array for name, array in arrays_for(self.network, views).items()}
        if self.keeps_labels:
            arrays |= {HOLDERS: env.holders()[games], VIEWS: views.rows, SEATS: views.seat}
        return arrays

    def observe(self, env: mp.BatchEnv, games: np.ndarray | slice = slice(None)) -> Arrays:
        """The inputs for some games. The network's come from views alone, so nothing hidden can reach the policy."""
        views = env.views().select(games)
        return {name: getattr(views, name) for name in self._view_inputs()} | self._other_arrays(env, games, views)

    def observe_into(self, env: mp.BatchEnv, games: np.ndarray | slice, threads: Threads, out: Arrays) -> None:
        """Write what `observe` returns into arrays of its shapes. Insight is most of the work, and goes on threads."""
        views = env.views() if isinstance(games, slice) else env.views().select(games)
        written = _INSIGHT if set(_INSIGHT) <= out.keys() else ()
        if written:
            arrays = (views.rows, views.seat, *(out[name] for name in written))
            threads.run(self.rules.spec.part("insight").write, (), arrays)
        made = {name: getattr(views, name) for name in self._view_inputs() if name not in written}
        made |= self._other_arrays(env, games, views)
        for name in (made.keys() | out.keys()) - set(written):
            if name not in made.keys() & out.keys() or _layout(made[name]) != _layout(out[name]):
                raise UserCodeError(
                    f"encode(views) must give {name.removeprefix(_ENCODED)!r} at every call, in one shape and type"
                )
            out[name][:] = made[name]

    def network_inputs(self, inputs: Inputs) -> Inputs:
        """The network's own part of the inputs, by the names of its arguments."""
        if encodes(self.network):
            return {name.removeprefix(_ENCODED): each for name, each in inputs.items() if name.startswith(_ENCODED)}
        return {name: inputs[name] for name in input_names(self.network)}

    def outputs(self, inputs: Inputs) -> Prediction:
        """The prediction, with the logits as the network gives them."""
        with mixed_precision(self.network, self.device, self.dtype):
            logits, view_values, features = outputs_of(self.network, self.network_inputs(inputs), self.rules)
            values = self.critic(inputs[HIDDEN], features, inputs)
        if view_values is not None:
            view_values = view_values.float()
            values = values + view_values.detach()
        return Prediction(logits, view_values, values, features)

    def forward(self, inputs: Inputs) -> Prediction:
        """The prediction, with masked logits."""
        prediction = self.outputs(inputs)
        return prediction._replace(logits=masked(prediction.logits, inputs[LEGAL]))


def _layout(array: np.ndarray) -> tuple[object, ...]:
    return array.shape, array.dtype
