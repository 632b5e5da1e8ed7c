"""A trained model as an agent."""

import copy
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from ..engine import state as s
from ..game.game import ViewBatch
from ..nn.compiled import output_for, program_of
from ..nn.devices import device_named
from ..nn.inputs import arrays_for
from ..nn.interface import as_tensors, outputs_of, playing
from ..nn.model_file import Model, load_model
from ..nn.program import Program
from ..nn.shipped import PRETRAINED, shipped_path
from ..nn.sides import rotate
from ..support.torch_threads import threads_for
from .policy import Floats, PolicyAgent

_CACHE_SIZED = 512  # rows at a time: more would leave the CPU's cache, and be slower for each
_GPU_SIZED = 16_384  # rows at a time, to bound the GPU's memory


class ModelAgent(PolicyAgent):
    """Plays its likeliest move or, with `sample`, draws one from its policy.

    On the CPU a built-in network is compiled. Any other network, and any network on a GPU, runs in torch.
    """

    frozen_logits: Program | None = None  # set on the copies that `frozen` makes

    def __init__(
        self, model: Model, name: str, sample: bool = False, seed: int | None = 0, device: str | torch.device = "cpu"
    ) -> None:
        self.model, self.name, self.sha256, self.device = model, name, model.sha256, str(device_named(device))
        self._play_as(sample, seed)
        self._move_to_device()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._move_to_device()  # a model is unpickled on the CPU

    def _move_to_device(self) -> None:
        if self.device != "cpu":
            with torch.inference_mode(False):
                self.model.network.to(self.device)

    @property
    def fn(self) -> torch.nn.Module:  # type: ignore[override]
        return self.model.network

    def check_views(self, views: ViewBatch) -> None:
        super().check_views(views)
        views.check_table(self.model.rules, f"the model {self.name}")

    def _program(self, output: str) -> Program | None:
        return program_of(self.model.network, self.model.rules, output) if self.device == "cpu" else None

    def frozen(self) -> Self:
        twin = copy.copy(self)
        twin.frozen_logits = self._program("logits")
        return twin

    def _output(self, views: ViewBatch, output: str, program: Program | None = None) -> Floats:
        """The network's `logits` or `values`."""
        program = program or self._program(output)
        return self._output_of_torch(views, output) if program is None else output_for(program, views)

    def _output_of_torch(self, views: ViewBatch, output: str) -> Floats:
        network, device, rules = self.model.network, torch.device(self.device), self.model.rules
        size = _CACHE_SIZED if self.device == "cpu" else _GPU_SIZED
        starts = range(0, len(views), size)
        slices = (views.select(slice(at, at + size)) for at in starts) if len(starts) > 1 else [views]
        with threads_for(len(views)), playing(network):
            inputs = (as_tensors(arrays_for(network, each), device) for each in slices)
            outputs = [getattr(outputs_of(network, each, rules), output) for each in inputs]
            return torch.cat(outputs).float().cpu().numpy()

    def _raw_logits(self, views: ViewBatch) -> Floats:
        return self._output(views, "logits", self.frozen_logits)

    def win_chances(self, views: ViewBatch) -> Floats:
        """Each side's chance of winning the match, as judged from each view: (n, sides), in the table's order.

        A model that has not learned to judge that borrows the judgement of `pretrained`.
        """
        self.check_views(views)
        if not self.model.values_are_chances:
            return _shipped_judge(shipped_path(PRETRAINED, self.model.rules)).win_chances(views)
        at_the_deal = rotate(views.spec.part("equity").chances(self.model.chances, views.rows), views.seat)
        change = self._output(views, "values")
        chances = np.maximum(at_the_deal + np.where(views.rows[:, s.WINNERS][:, None] == 0, change, 0), 1e-9)
        return rotate(chances / chances.sum(axis=1, keepdims=True), -views.seat)


@cache
def _shipped_judge(path: Path) -> ModelAgent:
    return ModelAgent(load_model(path), PRETRAINED)
