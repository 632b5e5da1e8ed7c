"""Mixed precision for the learner's forward pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_RECURRENT = (torch.lstm, torch.gru, torch.rnn_tanh, torch.rnn_relu)


def _in_float32(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_in_float32(each) for each in value]
    return value.float() if isinstance(value, Tensor) and value.is_floating_point() else value


class _RecurrenceInFloat32(TorchFunctionMode):
    """A mode that runs torch's recurrent functions outside autocast."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func not in _RECURRENT:
            return func(*args, **(kwargs or {}))
        with torch.autocast(args[0].device.type, enabled=False):
            return func(*_in_float32(args), **(kwargs or {}))


@contextmanager
def mixed_precision(network: nn.Module, device: torch.device, dtype: torch.dtype) -> Iterator[None]:
    """Autocast to bfloat16, if that is `dtype`.

    On CUDA, recurrent layers stay in float32. Autocast would run cuDNN's in float16 whatever type it was given, and
    without loss scaling their small gradients would round to zero.
    """
    enabled = dtype == torch.bfloat16
    uses_cudnn = enabled and device.type == "cuda" and any(isinstance(each, nn.RNNBase) for each in network.modules())
    with (
        torch.autocast(device.type, torch.bfloat16, enabled=enabled),
        _RecurrenceInFloat32() if uses_cudnn else nullcontext(),
    ):
        yield
