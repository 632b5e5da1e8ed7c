"""Random numbers for a batch of views, which are those that its views would get from an agent one by one."""

from ...engine.compiler import kernel
from ...engine.randomness import NEXT_KEY_STREAM, derive
from ...engine.state import Floats

_STEPS = 2**24  # as many as float32 tells apart below 1


@kernel
def key_after(key: int, views: int) -> int:
    """An agent's key after so many further views."""
    for _ in range(views):
        key = derive(key, NEXT_KEY_STREAM)
    return key


@kernel
def write_uniforms(key: int, out: Floats) -> None:
    """Write a uniform number in [0, 1) for each view, from the first view's key."""
    for view in range(len(out)):
        out[view] = derive(key, 0) % _STEPS / _STEPS
        key = key_after(key, 1)
