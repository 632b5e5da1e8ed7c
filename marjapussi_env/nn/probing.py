"""Calling a torch network on the probe positions, with results that no setting of the caller's can change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from ..game.game import ViewBatch
from ..game.rules import GameRules
from ..support.torch_threads import one_torch_thread
from .fingerprint import FULL_PRECISION, LOW_PRECISION, Fingerprint
from .inputs import arrays_for
from .interface import as_tensors, outputs_of, playing
from .probes import probe_views

CPU = torch.device("cpu")


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed torch's random generator for the block, and restore the caller's state afterwards."""
    cuda = [device] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(devices=cuda):
        torch.default_generator.manual_seed(seed)
        if cuda:
            torch.cuda.manual_seed(seed)
        yield


class _PrecisionWatch(TorchFunctionMode):
    """A mode that notices 16-bit tensors, for a network that casts by itself and so needs a wider tolerance."""

    tolerance = FULL_PRECISION

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor) and result.dtype in (torch.bfloat16, torch.float16):
            self.tolerance = LOW_PRECISION
        return result


@contextmanager
def _full_precision(device: torch.device) -> Iterator[None]:
    """Compute in true float32 in the block, without autocast or oneDNN.

    After `torch.set_float32_matmul_precision("medium")`, oneDNN would multiply float32 matrices in bfloat16.
    """
    was_enabled = torch.backends.mkldnn.enabled
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    try:
        with torch.autocast(device.type, enabled=False):
            yield
    finally:
        if was_enabled:  # so that a thread which entered second, and leaves last, does not turn it off for good
            torch.backends.mkldnn.enabled = was_enabled


def probe_outputs(
    network: nn.Module, rules: GameRules, views: ViewBatch, device: torch.device = CPU
) -> dict[str, NDArray[Any]]:
    """A network's outputs for these views, by name. The features are reduced to the mean magnitude of each vector."""
    with one_torch_thread(), _full_precision(device), playing(network):
        outputs = outputs_of(network, as_tensors(arrays_for(network, views), device), rules)
        if outputs.features is not None:
            outputs = outputs._replace(features=outputs.features.float().abs().mean(-1))
        named = outputs._asdict().items()
        return {
            name: each.to(CPU, torch.float32, copy=True).detach().numpy() for name, each in named if each is not None
        }


def fingerprint_of(network: nn.Module, rules: GameRules, device: torch.device = CPU) -> Fingerprint:
    """The fingerprint of a network that is in eval mode, and on `device`."""
    views = probe_views(rules)
    with seeded(0, device), _PrecisionWatch() as watch:
        outputs = probe_outputs(network, rules, views, device)
    return Fingerprint.of(outputs, views, watch.tolerance if device == CPU else LOW_PRECISION)  # a GPU may use TF32
