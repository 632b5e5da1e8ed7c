"""The upgrades of model files: for each earlier format, the function that turns it into the next."""

from typing import Any

from .tensor_file import Tensors, Upgrade


def _from_format_1(tensors: Tensors, header: dict[str, Any]) -> tuple[Tensors, dict[str, Any]]:
    """Format 1 has one kind of network, whose tensors have no prefix."""
    architecture = {"factory": "observation", "options": header.get("architecture")}
    added = {"architecture": architecture, "insight_version": 1, "values_are_chances": True}
    return {name if name == "chances" else f"network/{name}": each for name, each in tensors.items()}, header | added


def _from_format_2(tensors: Tensors, header: dict[str, Any]) -> tuple[Tensors, dict[str, Any]]:
    """Format 2 has no fingerprint, so its network's code cannot be checked."""
    return tensors, header | {"fingerprint": None}


UPGRADES: dict[int, Upgrade] = {1: _from_format_1, 2: _from_format_2}
