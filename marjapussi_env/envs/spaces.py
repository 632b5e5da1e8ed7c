"""The Gymnasium spaces that every environment shares."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.cards import ACTIONS, HIDDEN_DISCARD
from ..engine.layout import OBSERVATION_FIELDS, STATE_FIELDS, highs_of
from ..engine.state import MAX_MOVES, MAX_PLAYERS


def observation_space(history: bool) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(0, highs_of(OBSERVATION_FIELDS).astype(np.float32), dtype=np.float32),
        "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8),
    }
    if history:
        highs = np.tile(np.array([MAX_PLAYERS - 1, HIDDEN_DISCARD], np.int8), (MAX_MOVES, 1))
        parts["history"] = spaces.Box(-1, highs, dtype=np.int8)
    return spaces.Dict(parts)


def state_space() -> spaces.Box:
    return spaces.Box(0, highs_of(STATE_FIELDS).astype(np.float32), dtype=np.float32)


def action_space() -> spaces.Space[Any]:
    return spaces.Discrete(ACTIONS)
