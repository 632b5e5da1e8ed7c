"""A trained model as an agent."""

import numpy as np
import torch

from ..engine import state as s
from ..game.game import ViewBatch
from ..game.rows import field_of
from ..nn.chances import look_up, rotate, standings
from ..nn.model_file import Model
from ..support.checks import InputError
from .policy import Floats, PolicyAgent

_CACHE_SIZED = 512  # rows at a time: more would leave the CPU's cache, and be slower for each


class ModelAgent(PolicyAgent):
    """Plays its likeliest move or, with `sample`, draws one from its policy."""

    def __init__(self, model: Model, name: str, sample: bool = False, seed: int | None = 0) -> None:
        super().__init__(model.network, sample, seed)
        self.model, self.name, self.sha256 = model, name, model.sha256

    def check_views(self, views: ViewBatch) -> None:
        super().check_views(views)
        if (field_of(views, s.PLAYERS) != self.model.rules.players).any():
            raise InputError(f"{self.name} is a model for {self.model.rules.players} players, and this table is not")

    @torch.inference_mode()
    def _raw_logits(self, observations: s.Bytes, masks: s.Bytes) -> torch.Tensor:
        slices = zip(*(torch.from_numpy(array).split(_CACHE_SIZED) for array in (observations, masks)), strict=True)
        return torch.cat([self.model.network(*each) for each in slices])

    @torch.inference_mode()
    def win_chances(self, views: ViewBatch) -> Floats:
        """Each side's chance of winning the match, as judged from each view: (n, sides), in the table's order."""
        self.check_views(views)
        network, sides = self.model.network, self.model.rules.sides
        at_the_deal = look_up(self.model.chances, *standings(views.observation, sides))
        change = network.value(network.features(torch.from_numpy(views.observation))).numpy()
        in_play = field_of(views, s.WINNERS)[:, None] == 0
        chances = np.maximum(at_the_deal + change * in_play, 0)
        return rotate(chances / chances.sum(axis=1, keepdims=True), -views.seat)
