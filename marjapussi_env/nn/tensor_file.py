"""Safetensors files with a kind, a version and a checksum, and everything else as JSON. Nothing is unpickled."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..support.checks import InputError
from ..support.files import write_atomically
from ..version import __version__

Tensors = dict[str, torch.Tensor]
Upgrade = Callable[[Tensors, dict[str, Any]], tuple[Tensors, dict[str, Any]]]


def _digest(tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()


def storable(tensors: Tensors) -> Tensors:
    """Contiguous copies on the CPU. Safetensors refuses any other layout, and weights that share memory."""
    return {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}


def write_tensors(path: Path, kind: str, version: int, tensors: Tensors, header: dict[str, Any]) -> None:
    """Write a file atomically. `kind` is "model" or "checkpoint", and `header` must suit JSON."""
    plain = storable(tensors)
    stamp = {"kind": kind, "version": version, "package": __version__, "sha256": _digest(plain)}
    # One key, because safetensors writes several in no fixed order, and equal models should be equal files.
    write_atomically(path, save(plain, {"marjapussi": json.dumps({**stamp, **header})}))


def read_tensors(
    path: Path, kind: str, version: int, upgrades: Mapping[int, Upgrade] | None = None
) -> tuple[Tensors, dict[str, Any]]:
    """The tensors and the header of a whole, undamaged file of this kind, in format `version` or any older one.

    `upgrades` has, for each format that needs it, the function that turns it into the next. A file may have any size:
    its tensors take as much memory as it takes on disk, and those of another kind of file are not read.
    """
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("marjapussi") or "{}")
            is_of_kind = isinstance(header, dict) and header.pop("kind", None) == kind
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()} if is_of_kind else {}  # noqa: SIM118
    except (SafetensorError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or is not a safetensors {kind} ({error}); copy or train it again"
        ) from None
    if not is_of_kind:
        raise InputError(f"{path} is not a Marjapussi {kind}; use one that `marjapussi train` wrote")
    found, package = header.pop("version", None), header.pop("package", None)
    if type(found) is not int or not 1 <= found <= version:
        raise InputError(f"{path} has {kind} format {found!r}, from version {package!r}; upgrade marjapussi-env")
    if header.pop("sha256", None) != _digest(tensors):
        raise InputError(f"{path} is damaged: its weights do not match their checksum; copy or train it again")
    for older in range(found, version):
        if upgrades and older in upgrades:
            tensors, header = upgrades[older](tensors, header)
    return tensors, header
