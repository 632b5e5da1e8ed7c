"""Calling any network, built-in or a user's, and checking the types and shapes that it returns."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..engine.cards import SUITS
from ..game.rules import GameRules
from ..support.checks import shown
from ..support.importing import UserCodeError
from .inputs import INPUT_TYPES, Arrays, encodes

InputTensors = Mapping[str, Tensor]
# Finite, so that a probability of zero times its logarithm is zero and not NaN. It needs float32.
_MASKED = -1e9


class Outputs(NamedTuple):
    """What a network returns. Only the logits are required."""

    logits: Tensor  # (n, actions), unmasked
    values: Tensor | None = None  # (n, sides), the viewer's side first
    features: Tensor | None = None  # (n, 4 suits, any width), for the critic to build on


def masked(logits: Tensor, masks: Tensor) -> Tensor:
    """The logits in float32, with those of illegal actions set to a large negative number (invalid action masking)."""
    return logits.float().masked_fill(masks == 0, _MASKED)


def as_tensors(arrays: Arrays, device: torch.device | None = None) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def _is_pure(network: nn.Module) -> bool:
    """Whether the network promises that a call changes neither its inputs nor the network itself."""
    return getattr(network, "pure", False) is True


@contextmanager
def playing(network: nn.Module) -> Iterator[None]:
    """Turn off gradients in the block, to play with this network.

    Only a pure network gets inference mode, which is quicker: a tensor cached in that mode would block later training.
    """
    with torch.inference_mode(_is_pure(network)), torch.no_grad():
        yield


def typed(network: nn.Module, inputs: InputTensors) -> InputTensors:
    """The inputs in the types that the network is promised, and as copies if it might write into them."""
    copy, as_encoded = not _is_pure(network), encodes(network)
    return {
        name: tensor.to(tensor.dtype if as_encoded else getattr(torch, INPUT_TYPES[name]), copy=copy)
        for name, tensor in inputs.items()
    }


def _described(value: Any) -> str:
    return f"{value.dtype} of shape {tuple(value.shape)}" if isinstance(value, Tensor) else shown(value)


def outputs_of(network: nn.Module, inputs: InputTensors, rules: GameRules) -> Outputs:
    """Call the network, and refuse results of the wrong type or shape."""
    rows, result = next(iter(inputs.values())).shape[0], network(**typed(network, inputs))
    parts = result if isinstance(result, tuple | list) and 1 <= len(result) <= len(Outputs._fields) else (result,)
    shapes = ((rows, rules.spec.actions), (rows, rules.sides), (rows, SUITS))
    for name, part, shape in zip(Outputs._fields, parts, shapes, strict=False):
        if part is None and name != "logits":
            continue
        open_ended = name == "features"
        fits = isinstance(part, Tensor) and part.is_floating_point() and part.ndim == 2 + open_ended
        if not (fits and part.shape[:2] == shape):
            wanted = (*shape, "width") if open_ended else shape
            raise UserCodeError(f"the network must return float {name} of shape {wanted}, not {_described(part)}")
    return Outputs(*parts)
