"""The upgrades of model files: for each earlier format, the function that turns it into the next."""

from typing import Any

from .tensor_file import Tensors, Upgrade


def _from_format_1(tensors: Tensors, header: dict[str, Any]) -> tuple[Tensors, dict[str, Any]]:
    """Upgrade format 1, which has only the network `observation`, and no prefix on its tensors' names."""
    architecture = {"factory": "observation", "options": header.get("architecture")}
    added = {"architecture": architecture, "insight_version": 1, "values_are_chances": True}
    return {name if name == "chances" else f"network/{name}": each for name, each in tensors.items()}, header | added


def _from_format_2(tensors: Tensors, header: dict[str, Any]) -> tuple[Tensors, dict[str, Any]]:
    """Upgrade format 2, which has no fingerprint, so that its network's code cannot be checked."""
    return tensors, header | {"fingerprint": None}


UPGRADES: dict[int, Upgrade] = {1: _from_format_1, 2: _from_format_2}
