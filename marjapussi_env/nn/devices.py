"""Choosing the device that a network computes on."""

import torch

from ..support.checks import InputError, first_line, shown


def device_named(name: object, rank: int = 0) -> torch.device:
    """The device `auto`, `cpu`, `cuda` or `cuda:N`, checked to work. A `rank` takes the GPU so many places further."""
    kind, _, index = str(name).partition(":")
    if str(name) not in ("auto", "cpu", "cuda") and not (kind == "cuda" and index.isdecimal()):
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {shown(name)}")
    if kind == "cpu" or (kind == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():  # `device_count` answers without a working driver
        raise InputError("torch cannot use CUDA here: it lacks a GPU, a driver or its CUDA build; use device cpu")
    number, count = int(index or 0) + rank, torch.cuda.device_count()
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
