"""The Gymnasium spaces that every environment shares."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.layout import highs_of
from ..engine.state import MAX_PLAYERS
from ..game.spec import GameSpec


def observation_space(spec: GameSpec, history: bool) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(0, highs_of(spec.observation).astype(np.float32), dtype=np.float32),
        "action_mask": spaces.Box(0, 1, (spec.actions,), np.int8),
    }
    if history:
        highs = np.tile(np.array([MAX_PLAYERS - 1, spec.notation.face_down], np.int8), (spec.max_moves, 1))
        parts["history"] = spaces.Box(-1, highs, dtype=np.int8)
    return spaces.Dict(parts)


def state_space(spec: GameSpec) -> spaces.Box:
    return spaces.Box(0, highs_of(spec.observation + spec.hidden_cards).astype(np.float32), dtype=np.float32)


def action_space(spec: GameSpec) -> spaces.Space[Any]:
    return spaces.Discrete(spec.actions)
