"""Drawing actions from logits. Few actions are legal, so a loop over those is far quicker than a softmax of all."""

import math

import numpy as np

from ...engine.bits import lowest, without_lowest
from ...engine.compiler import kernel
from ...engine.state import Flags, Floats, Ints

_WORD = 64  # a game has at most 127 actions, so two bit sets hold them


@kernel
def _members(flags: Flags) -> int:
    members = 0
    for index in range(len(flags)):
        members |= flags[index] << index
    return members


@kernel
def _popped(words: tuple[int, int]) -> tuple[int, tuple[int, int]]:
    """The lowest action in the two sets, and the sets without it."""
    low, high = words
    return (lowest(low), (without_lowest(low), high)) if low else (_WORD + lowest(high), (0, without_lowest(high)))


@kernel(nogil=True)
def draw_actions(logits: Floats, legal: Flags, uniforms: Floats, actions: Ints, log_probabilities: Floats) -> None:
    """Draw from each row's softmax over its legal actions, by inverse transform sampling with `uniforms` in [0, 1).

    Logits that make no distribution give a log probability that is not finite.
    """
    for row in range(len(legal)):
        words = _members(legal[row, :_WORD]), _members(legal[row, _WORD:])
        top, total, so_far, chosen = -np.inf, 0.0, 0.0, 0
        left = words
        while left[0] | left[1]:
            action, left = _popped(left)
            top = max(top, logits[row, action])
        left = words
        while left[0] | left[1]:
            action, left = _popped(left)
            total += math.exp(logits[row, action] - top)
        left = words
        while left[0] | left[1] and not so_far > uniforms[row] * total:
            chosen, left = _popped(left)
            so_far += math.exp(logits[row, chosen] - top)
        actions[row], log_probabilities[row] = chosen, logits[row, chosen] - top - math.log(total)
