"""Where a process computes."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from marjapussi_env.support.checks import InputError

from ..errors import first_line


def pick_device(name: str) -> torch.device:
    """Under torchrun, a machine's ranks take a GPU each, from cuda:N on."""
    kind, _, index = name.partition(":")
    if name not in ("auto", "cpu", "cuda") and not (kind == "cuda" and index.isdecimal()):
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():  # `device_count` answers without a working driver
        raise InputError("torch cannot use CUDA here: it lacks a GPU, a driver or its CUDA build; use device cpu")
    number, count = int(index or 0) + int(os.environ.get("LOCAL_RANK", "0")), torch.cuda.device_count()
    if number >= count:
        raise InputError(f"torch finds {count} CUDA devices, so no cuda:{number}; each process needs its own")
    device = torch.device("cuda", number)
    try:
        _try_out(device)
    except RuntimeError as error:
        raise InputError(f"{device} does not work ({first_line(error)}); use another, or device cpu") from error
    return device


def _try_out(device: torch.device) -> None:
    torch.ones(1, device=device).sum().item()


def device_text(device: torch.device) -> str:
    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)


@contextmanager
def torch_defaults() -> Iterator[None]:
    """Gradients on, float32, the CPU and no autocast, whatever the caller has set. Their settings return afterwards."""
    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        if torch.empty(0).device.type != "cpu":  # only then, since it slows every call of torch
            stack.enter_context(torch.device("cpu"))
        for kind in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
            stack.enter_context(torch.autocast(kind, enabled=False))
        # Inside any autocast block, torch would keep its casts of our weights while the optimiser changes them.
        while torch.autocast_decrement_nesting() >= 0:
            stack.callback(torch.autocast_increment_nesting)
        torch.autocast_increment_nesting()
        yield


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Native bfloat16 is several times faster than float32, and emulated bfloat16 is dozens of times slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    # Asking oneDNN too covers builds without it, and users who have capped its instruction set.
    return device.type == "cpu" and native and torch.backends.mkldnn.is_available() and _onednn_has_bfloat16()


def _onednn_has_bfloat16() -> bool:
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())  # noqa: SLF001


def pick_dtype(precision: str, device: torch.device) -> torch.dtype:
    fast = precision == "bfloat16" or (precision == "auto" and _has_fast_bfloat16(device))
    return torch.bfloat16 if fast else torch.float32
