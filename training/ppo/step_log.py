"""The figures of an update's gradient steps. They stay on the device until the update ends, so that no step waits."""

import math
from collections import defaultdict

import torch
from torch import Tensor

from ..errors import DivergedError

_TERM = "loss/"


class StepLog:
    """The means of each minibatch's terms and diagnostics, and each step's gradient norm, in order."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._figures: list[Tensor] = []
        self._steps = 0

    @torch.no_grad()
    def add_minibatch(self, terms: dict[str, Tensor], diagnostics: dict[str, Tensor], weights: Tensor) -> None:
        """Note the mean of each term and diagnostic over the decisions, with their importance `weights`."""
        self._names += [*(_TERM + name for name in terms), *(f"ppo/{name}" for name in diagnostics)]
        self._figures.append((torch.stack([*terms.values(), *diagnostics.values()]) * weights).mean(1).float())

    def add_step(self, gradient_norm: Tensor) -> None:
        self._names.append("ppo/gradient_norm")
        self._figures.append(gradient_norm[None])
        self._steps += 1

    def means(self) -> dict[str, float]:
        """Each figure's mean over the steps, as metrics.

        The first that is not finite raises a `DivergedError`. It is the cause, and spoils all that follow it.
        """
        means: dict[str, float] = defaultdict(float)
        for name, figure in zip(self._names, torch.cat(self._figures).tolist(), strict=True):
            if not math.isfinite(figure):
                place = f"its term {name.removeprefix(_TERM)!r}" if name.startswith(_TERM) else name
                raise DivergedError(f"the loss is no longer finite ({place} is {figure})")
            means[name] += figure / self._steps
        return dict(means)
