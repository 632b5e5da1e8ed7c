"""Where a process computes."""

import os

import torch

from marjapussi_env.support.checks import InputError


def pick_device(name: str) -> torch.device:
    kind, _, index = name.partition(":")
    if name not in ("auto", "cpu", "cuda") and not (kind == "cuda" and index.isdecimal()):
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    number = int(index or os.environ.get("LOCAL_RANK", "0"))
    if number >= torch.cuda.device_count():
        raise InputError(f"torch finds {torch.cuda.device_count()} CUDA devices, so no cuda:{number}; use device cpu")
    return torch.device("cuda", number)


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
