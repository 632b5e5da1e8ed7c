"""The learner's moves in a rollout: actions drawn from its policy, on its device, with the critic's values."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from marjapussi_env.engine.state import Floats, Ints
from marjapussi_env.nn.compiled import is_compilable
from marjapussi_env.nn.inputs import Arrays, input_names
from marjapussi_env.nn.kernels.draws import draw_actions
from marjapussi_env.nn.program import Program
from marjapussi_env.nn.tracing import UntraceableError, trace
from marjapussi_env.support.threads import Threads

from ..errors import DivergedError
from .learner import HIDDEN, LEGAL, Inputs, Learner


class Choices(NamedTuple):
    """The learner's moves in some games, on the host. Values have a column per side, the mover's first."""

    actions: Ints
    log_probabilities: Floats
    values: Floats


def gumbel_max(log_policy: Tensor) -> Tensor:
    """An action drawn from each row by the Gumbel-max trick, which needs no running sum and so suits a GPU."""
    uniforms = torch.rand_like(log_policy).clamp_(min=torch.finfo(log_policy.dtype).tiny)
    return (log_policy - uniforms.log_().neg_().log_()).argmax(1)


def _compiled(learner: Learner, example: Arrays) -> Program | None:
    """A program for the logits followed by the critic's values, or None if the network cannot be traced."""

    def outputs(hidden: Tensor, **inputs: Tensor) -> tuple[Tensor]:
        logits, view_values, features = learner.network(**inputs)
        return (torch.cat([logits, view_values + learner.critic(hidden, features, inputs)], 1),)

    try:
        return Program(trace(outputs, {name: example[name] for name in (HIDDEN, *input_names(learner.network))}, 0))
    except UntraceableError:
        return None


def _run(program: Program, names: Sequence[str], out: Floats, *arrays: np.ndarray) -> None:
    inputs: Any = SimpleNamespace(**dict(zip(names, arrays, strict=True)))
    program.run(inputs, out)


class Actor:
    """The learner as a player. On the CPU a built-in network runs compiled with its critic, on the `threads`.

    That is in float32 whatever the run's precision, since it is faster than torch in bfloat16.
    """

    def __init__(self, learner: Learner, threads: Threads) -> None:
        self._learner, self._threads = learner, threads
        self._program: Program | None = None
        self._traced: list[Tensor] = []  # the program's weights, kept so that no other tensor gets their addresses

    def refresh(self, example: Arrays) -> None:
        """Take up the learner's present weights. `example` is any inputs of the learner."""
        learner = self._learner
        weights = [each.detach() for part in (learner.network, learner.critic) for each in part.parameters()]
        if not is_compilable(learner.network):
            self._program = None
        elif self._program and [*map(Tensor.data_ptr, weights)] == [*map(Tensor.data_ptr, self._traced)]:
            self._program.reload()
        else:
            self._program, self._traced = _compiled(learner, example), weights

    def act(self, inputs: Inputs, rng: np.random.Generator) -> Choices:
        """Choose a move for each row. The host draws from `rng`; a GPU draws from torch's stream, with one wait."""
        choices = self._on_host(inputs, rng) if self._learner.device.type == "cpu" else self._on_device(inputs)
        if not np.isfinite(choices.log_probabilities).all():
            raise DivergedError("the policy is no longer finite")
        return choices

    def _on_device(self, inputs: Inputs) -> Choices:
        prediction = self._learner(inputs)
        log_policy = prediction.logits.log_softmax(1)
        actions = gumbel_max(log_policy)[:, None]
        # An illegal action can win only if every legal one's logit is minus infinity, or nearly so.
        chosen = log_policy.gather(1, actions).where(inputs[LEGAL].gather(1, actions), torch.nan)
        found = torch.cat([actions.float(), chosen, prediction.values], 1).cpu().numpy()
        return Choices(found[:, 0].astype(np.int64), found[:, 1], found[:, 2:])

    def _on_host(self, inputs: Inputs, rng: np.random.Generator) -> Choices:
        legal = inputs[LEGAL].numpy()
        if self._program is None:
            logits, _, values, _ = self._learner.outputs(inputs)
            outputs = torch.cat([logits.float(), values], 1).numpy()
        else:
            outputs = np.empty((len(legal), self._program.width), np.float32)
            arrays = (outputs, *(each.numpy() for each in inputs.values()))
            self._threads.run(_run, (self._program, tuple(inputs)), arrays)
        actions, log_probabilities = np.empty(len(legal), np.int64), np.empty(len(legal), np.float32)
        draw_actions(outputs, legal, rng.random(len(legal), np.float32), actions, log_probabilities)
        return Choices(actions, log_probabilities, outputs[:, legal.shape[1] :])
