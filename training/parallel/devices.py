"""The device and precision of a process, and the torch settings that training needs."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from marjapussi_env.nn.devices import device_named

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def pick_device(name: str) -> torch.device:
    """The device of this name, checked to work. Under torchrun, a machine's ranks take a GPU each, from cuda:N on."""
    return device_named(name, int(os.environ.get("LOCAL_RANK", "0")))


def device_text(device: torch.device) -> str:
    """A device's name for people, with the model of a GPU."""
    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)


@contextmanager
def torch_defaults() -> Iterator[None]:
    """Use torch's defaults in the block (gradients, float32, the CPU, no autocast), whatever the caller has set."""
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


@contextmanager
def environment_variable(name: str, value: str) -> Iterator[None]:
    """Set an environment variable for the length of the block."""
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]
        if before is not None:
            os.environ[name] = before


@contextmanager
def _keeping_freed_memory() -> Iterator[None]:
    """Have glibc keep freed memory in the block, and afterwards set the highest thresholds that it would choose itself.

    It would return a minibatch's activations to the system, and the next one's page faults cost a sixth of its time.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_THRESHOLD, 2**25)
    mallopt(_M_TRIM_THRESHOLD, 2**30)
    try:
        yield
    finally:
        mallopt(_M_TRIM_THRESHOLD, 2**26)


@contextmanager
def computing_on(device: torch.device) -> Iterator[None]:
    """Set up the allocator, make a GPU the current one and ask for deterministic kernels, for the block.

    Torch warns of an operation that has no deterministic kernel, or raises if the caller has asked it to.
    """
    with ExitStack() as stack:
        stack.enter_context(_keeping_freed_memory())
        if device.type == "cuda":
            stack.enter_context(torch.cuda.device(device))
            workspace = os.environ.get("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            stack.enter_context(environment_variable("CUBLAS_WORKSPACE_CONFIG", workspace))
            if not torch.are_deterministic_algorithms_enabled():
                warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
                stack.callback(torch.use_deterministic_algorithms, False, warn_only=warn_only)
                torch.use_deterministic_algorithms(True, warn_only=True)
            memory: Any = torch.utils.deterministic  # that mode would also fill every new tensor with NaN
            stack.callback(setattr, memory, "fill_uninitialized_memory", memory.fill_uninitialized_memory)
            memory.fill_uninitialized_memory = False
            stack.callback(setattr, torch.backends.cudnn, "benchmark", torch.backends.cudnn.benchmark)
            torch.backends.cudnn.benchmark = False
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))  # with `warn_only`, fused attention only warns
        yield


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is native, and so several times faster than float32. Emulated, it is dozens of times slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    native = torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001
    # Asking oneDNN too covers builds without it, and users who have capped its instruction set.
    return native and torch.backends.mkldnn.is_available() and _onednn_has_bfloat16()


def _onednn_has_bfloat16() -> bool:
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())  # noqa: SLF001


def pick_dtype(precision: str, device: torch.device) -> torch.dtype:
    """The type to compute in. The precision "auto" is bfloat16 where the device has it natively."""
    fast = precision == "bfloat16" or (precision == "auto" and _has_fast_bfloat16(device))
    return torch.bfloat16 if fast else torch.float32
