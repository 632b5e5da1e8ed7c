"""Drawing actions from logits. Few actions are legal, so a loop over those is far quicker than a softmax of all."""

import math

import numpy as np

from ...engine.compiler import kernel
from ...engine.state import Flags, Floats, Ints


@kernel(nogil=True)
def draw_actions(logits: Floats, legal: Flags, uniforms: Floats, actions: Ints, log_probabilities: Floats) -> None:
    """Draw from each row's softmax over its legal actions, by inverse transform sampling with `uniforms` in [0, 1).

    Logits that make no distribution give a log probability that is not finite.
    """
    for row in range(len(legal)):
        top, total = -np.inf, 0.0
        for action in range(legal.shape[1]):
            top = max(top, logits[row, action] if legal[row, action] else -np.inf)
        for action in range(legal.shape[1]):
            if legal[row, action]:
                total += math.exp(logits[row, action] - top)
        chosen, so_far = 0, 0.0
        for action in range(legal.shape[1]):
            if legal[row, action]:
                chosen, so_far = action, so_far + math.exp(logits[row, action] - top)
                if so_far > uniforms[row] * total:
                    break
        actions[row], log_probabilities[row] = chosen, logits[row, chosen] - top - math.log(total)
