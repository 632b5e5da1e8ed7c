"""The asymmetric critic (Pinto et al., 2018), which sees the hidden cards. It is not saved in a model."""

from collections.abc import Iterable
from typing import cast

import numpy as np
from torch import Tensor, nn

import marjapussi_env as mp
from marjapussi_env.engine.beliefs import PILES
from marjapussi_env.engine.cards import RANKS, SUITS
from marjapussi_env.engine.insight import HIDDEN_SIZE
from marjapussi_env.engine.layout import size_of
from marjapussi_env.engine.state import Floats
from marjapussi_env.game.rules import GameRules
from marjapussi_env.nn.insight_network import InsightTrunk
from marjapussi_env.nn.interface import InputTensors
from marjapussi_env.nn.layers import Block, ValueHead


class Critic(nn.Module):
    """A residual value function: what the hidden cards add to the network's own value of a view, if it has one.

    The correction starts at zero, so it is a fair baseline at once when a run starts from a trained model. With
    `shares_features` it builds on the network's features, and otherwise it has a trunk of its own over the view's
    insight.

    The hidden cards come in the order of those features: by place in the suit, as insight orders them, or else by rank.
    """

    heads = ("value.out",)

    def __init__(
        self, rules: GameRules, width: int, blocks: int, shares_features: bool, by_place: bool, zero_sum: bool
    ) -> None:
        super().__init__()
        by_rank_size = size_of(rules.spec.hidden_cards) // SUITS
        self._by_place, self._observation_size = by_place or not shares_features, rules.spec.observation_size
        self.trunk = None if shares_features else InsightTrunk(rules, width, 1)
        self.seen = nn.Linear(width, width)
        self.hidden = nn.Linear(HIDDEN_SIZE if self._by_place else by_rank_size, width, bias=False)
        self.blocks = nn.ModuleList(Block(width) for _ in range(blocks))
        self.value = ValueHead(width, rules.sides, zero_sum)
        self.card_columns = PILES * RANKS if self._by_place else by_rank_size  # the rest summarise these

    @property
    def view_inputs(self) -> tuple[str, ...]:
        """The names of the view's arrays that the critic reads for itself."""
        return self.trunk.inputs if self.trunk else ()

    def hidden_cards(self, env: mp.BatchEnv, games: np.ndarray | slice) -> Floats:
        """The critic's privileged input for some of the games, as (n, 4 suits, size)."""
        if self._by_place:
            return env.hidden_insight()[games]
        states = env.state()[games]
        planes = states[:, self._observation_size :].reshape(len(states), -1, SUITS, RANKS)
        return planes.swapaxes(1, 2).reshape(len(states), SUITS, -1).astype(np.float32)

    def forward(self, hidden: Tensor, features: Tensor | None, inputs: InputTensors) -> Tensor:
        """The correction to each side's value. `inputs` has the `view_inputs`."""
        seen = self.trunk(*(inputs[name] for name in self.view_inputs)) if self.trunk else features
        suits = self.hidden(hidden).add_(self.seen(seen)).relu_()
        *early, last = cast(Iterable[Block], self.blocks)
        for block in early:
            suits = block(suits)
        return self.value(last.mean_output(suits))
