"""A trained model as an agent."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from ..engine import state as s
from ..game.game import ViewBatch
from ..nn.inputs import arrays_for
from ..nn.interface import Outputs, as_tensors, outputs_of, playing
from ..nn.model_file import Model, load_model
from ..nn.shipped import PRETRAINED, shipped_path
from ..nn.sides import rotate
from ..support.torch_threads import threads_for
from .policy import Floats, PolicyAgent

_CACHE_SIZED = 512  # rows at a time: more would leave the CPU's cache, and be slower for each


class ModelAgent(PolicyAgent):
    """Plays its likeliest move or, with `sample`, draws one from its policy."""

    def __init__(self, model: Model, name: str, sample: bool = False, seed: int | None = 0) -> None:
        self.model, self.name, self.sha256 = model, name, model.sha256
        self._play_as(sample, seed)

    @property
    def fn(self) -> torch.nn.Module:  # type: ignore[override]
        return self.model.network

    def check_views(self, views: ViewBatch) -> None:
        super().check_views(views)
        views.check_table(self.model.rules, f"the model {self.name}")

    def _outputs(self, views: ViewBatch) -> list[Outputs]:
        network, rules, starts = self.model.network, self.model.rules, range(0, len(views), _CACHE_SIZED)
        slices = (views.select(slice(at, at + _CACHE_SIZED)) for at in starts) if len(starts) > 1 else [views]
        with playing(network):
            inputs = (as_tensors(arrays_for(network, each)) for each in slices)
            return [outputs_of(network, each, rules)._replace(features=None) for each in inputs]

    def _raw_logits(self, views: ViewBatch) -> torch.Tensor:
        return torch.cat([each.logits for each in self._outputs(views)])

    def win_chances(self, views: ViewBatch) -> Floats:
        """Each side's chance of winning the match, as judged from each view: (n, sides), in the table's order.

        A model that has not learned to judge that borrows the judgement of `pretrained`.
        """
        self.check_views(views)
        if not self.model.values_are_chances:
            return _shipped_judge(shipped_path(PRETRAINED, self.model.rules)).win_chances(views)
        at_the_deal = rotate(views.spec.part("equity").chances(self.model.chances, views.rows), views.seat)
        with threads_for(len(views)):
            values = [each.values for each in self._outputs(views) if each.values is not None]
            change = torch.cat(values).float().numpy()
        chances = np.maximum(at_the_deal + np.where(views.rows[:, s.WINNERS][:, None] == 0, change, 0), 1e-9)
        return rotate(chances / chances.sum(axis=1, keepdims=True), -views.seat)


@cache
def _shipped_judge(path: Path) -> ModelAgent:
    return ModelAgent(load_model(path), PRETRAINED)
