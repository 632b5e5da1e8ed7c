"""The base of every framework's `as_agent`: a network's inputs, evaluation mode, and copying."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Self

import cloudpickle
import numpy as np
import torch
from gymnasium import spaces

from ..agents.policy import Floats, PolicyAgent
from ..engine.state import Bytes, Ints
from ..envs.spaces import observation_space
from ..game.rules import check_same_game
from ..game.spec import GameSpec, all_specs
from ..support.checks import InputError, shown
from ..support.forks import after_fork

_PART_TYPES = {"observation": np.float32, "action_mask": np.int8, "history": np.int8}
_INPUT_FIX = "use mp.PolicyAgent with a function that prepares its input"


@dataclass(frozen=True)
class PolicyInputs:
    """The parts of an observation that a network takes: in a dict or, given a `shape`, joined into one array."""

    names: tuple[str, ...]
    shape: tuple[int, ...] | None = None

    @classmethod
    def named(cls, names: Collection[str]) -> Self:
        """These parts, in a dict."""
        if others := [name for name in names if name not in _PART_TYPES]:
            raise InputError(f"the policy takes {shown(others)}, which no observation has; {_INPUT_FIX}")
        return cls(tuple(names))

    @classmethod
    def of(cls, space: spaces.Space[Any]) -> Self:
        """The inputs for the environment's space, as it is or under `FilterObservation` and `FlattenObservation`."""
        for spec in all_specs():
            if inputs := cls._within(observation_space(spec, history=True), space):
                return inputs
        raise InputError(
            f"the policy's observation space, {shown(space)}, is not the environment's, filtered or flattened. "
            f"For stacked or rescaled observations, {_INPUT_FIX}"
        )

    @classmethod
    def _within(cls, parts: spaces.Dict, space: spaces.Space[Any]) -> Self | None:
        """The inputs, if `space` is made from these parts of one game's observation."""
        if isinstance(space, spaces.Dict):
            inputs = cls.named(space.spaces)
            if all(part.shape == parts[name].shape for name, part in space.items()):
                return inputs
        elif isinstance(space, spaces.Box):
            if space.low.size == spaces.flatdim(parts["observation"]):
                return cls(("observation",), space.shape)
            for names in (each for count in (1, 2, 3) for each in permutations(parts.spaces, count)):
                flat: Any = spaces.flatten_space(spaces.Tuple([parts[name] for name in names]))
                if np.array_equal(flat.high, space.high.ravel()) and np.array_equal(flat.low, space.low.ravel()):
                    return cls(names, space.shape)
        return None

    def pack(self, seen: dict[str, Any]) -> Any:
        """A batch of observations in the form that the network takes."""
        if self.shape is None:
            return {name: seen[name].astype(_PART_TYPES[name], copy=False) for name in self.names}
        columns = [seen[name].reshape(len(seen[name]), -1) for name in self.names]
        return np.concatenate(columns, axis=1, dtype=np.float32).reshape(len(columns[0]), *self.shape)


_mode_lock = threading.RLock()


def _renew_lock() -> None:
    global _mode_lock
    _mode_lock = threading.RLock()  # the thread that held it does not exist in a forked child


after_fork(_renew_lock)


@contextmanager
def _evaluating(network: torch.nn.Module) -> Iterator[None]:
    """Put the network in evaluation mode without gradients, and restore each layer's own mode afterwards."""
    with _mode_lock, torch.no_grad():
        training = [module for module in network.modules() if module.training]
        if training:
            network.eval()
        try:
            yield
        finally:
            for module in training:
                module.training = True


def unwrapped(network: Any) -> Any:
    """The module inside `torch.compile`, `DataParallel` and `DistributedDataParallel`, which shares their weights."""
    if isinstance(network, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return unwrapped(network.module)
    if isinstance(network, torch.nn.Module) and "_orig_mod" in dict(network.named_children()):
        return unwrapped(network.get_submodule("_orig_mod"))
    return network


def game_with(actions: int) -> GameSpec | None:
    """The game that has this many actions."""
    return next((spec for spec in all_specs() if spec.actions == actions), None)


def check_actions(what: str, actions: int, masks: Any, fix: str) -> None:
    """Refuse masks of another game than the one whose `actions` a network was built for."""
    if actions != masks.shape[-1] and (game := game_with(masks.shape[-1])):
        raise InputError(f"{what} has {actions} actions, and {game.title} has {game.actions}; {fix}")


class LiveNetwork(ABC):
    """A framework's network as the function of a `PolicyAgent`.

    It shares the learner's weights. A deep copy or a pickle has weights of its own.
    """

    def __init__(self, network: torch.nn.Module, inputs: PolicyInputs) -> None:
        self.network: Any = network
        self.inputs = inputs

    @abstractmethod
    def logits(self, seen: Any) -> torch.Tensor:
        """The logits or action values for `seen`, which is what `PolicyInputs.pack` gives."""

    @property
    def device(self) -> torch.device:
        return next((each.device for each in self.network.parameters()), torch.device("cpu"))

    def agent(self, sample: bool, seed: int | None) -> PolicyAgent:
        return PolicyAgent(self, sample, seed, history="history" in self.inputs.names)

    def __call__(self, observations: Floats, masks: Bytes, histories: Ints | None = None) -> torch.Tensor:
        try:
            return self._run({"observation": observations, "action_mask": masks, "history": histories})
        except Exception:
            # Most frameworks' networks do not record their game, so find out whether this one runs on another's input.
            given = game_with(masks.shape[1])
            for spec in all_specs():
                if given and spec is not given and self._plays(spec):
                    check_same_game("the network", spec, given)
            raise

    def _run(self, seen: dict[str, Any]) -> torch.Tensor:
        with _evaluating(self.network):
            return self.logits(self.inputs.pack(seen))

    def _plays(self, spec: GameSpec) -> bool:
        """Whether the network turns an observation of this game into logits for its actions."""
        parts: Any = observation_space(spec, history=True)
        try:
            return self._run({name: part.high[None] for name, part in parts.items()}).shape == (1, spec.actions)
        except Exception:
            return False

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        with _mode_lock:
            vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __getstate__(self) -> bytes:
        # cloudpickle, since policies hold lambdas, and multiprocessing would move plain tensors to shared memory.
        with _mode_lock:
            return cloudpickle.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))


def recurrent_policy_error() -> InputError:
    return InputError("as_agent keeps no state between moves; for a recurrent policy, write an agent with act(view)")
