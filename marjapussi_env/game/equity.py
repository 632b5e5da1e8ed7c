"""The fixed table of match equity. Rewards and insight read it, so it stays the same whatever model ships."""

from functools import cache
from importlib import resources

from safetensors import safe_open

from ..engine.equity import Floats


@cache
def fixed_equity(sides: int) -> Floats:
    """The table that `pretrained-v1` learned, read-only. `engine/equity.py` describes its axes."""
    path = resources.files("marjapussi_env.models") / f"pretrained_{4 if sides == 2 else 3}p.safetensors"
    with safe_open(str(path), "np") as file:
        table = file.get_tensor("chances")
    table.setflags(write=False)
    return table
