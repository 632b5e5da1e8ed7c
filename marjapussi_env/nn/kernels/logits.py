"""Masking and checking logits in one pass. For one position, numpy's calls would cost as much as the network."""

import numpy as np

from ...engine.compiler import kernel
from ...engine.state import Flags, Floats


@kernel
def mask_logits(logits: Floats, masks: Flags) -> bool:
    """Set the illegal actions' logits to minus infinity, and return whether every row is then a distribution's."""
    is_sound = True
    for row in range(len(logits)):
        has_choice = False
        for action in range(logits.shape[1]):
            logit = logits[row, action] if masks[row, action] else np.float32(-np.inf)
            logits[row, action] = logit
            is_sound &= bool(logit < np.inf)  # false for NaN too
            has_choice |= bool(logit > -np.inf)
        is_sound &= has_choice
    return is_sound
